#include <algorithm>

#include "writer.hpp"

namespace clslice::suspension {

constexpr unsigned deepest_expression = 3;

std::string Writer::expand(std::string_view pattern) {
  std::string text;
  ++nesting_;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      text += pattern[at];
      continue;
    }
    const char kind = pattern[++at];
    if (kind == 'k') text += fixed_value();
    if (kind == 'e') text += pure_value();
    if (kind == 'x') text += effectful_value();
    if (kind == 'c') text += condition();
    if (kind == 'i') {
      const bool is_constant = nesting_ > deepest_expression || random_.one_in(2);
      text += is_constant ? std::to_string(random_.below(region_cells)) : bounded("$e", region_cells - 1);
    }
  }
  --nesting_;
  return text;
}

std::string Writer::fixed_value() {
  if (random_.one_in(3)) {
    std::vector<const char*> queries{"num_groups", "group_id",    "group_id",
                                     "local_size", "global_size", "global_offset"};
    if (!scope_.is_uniform) queries.insert(queries.end(), {"global_id", "global_id", "local_id", "local_id"});
    if (random_.one_in(12)) return "get_work_dim()";
    const char* query = random_.pick(queries);
    return fmt::format("(uint)get_{}({})", query, random_.pick({0, 0, 1, 2}));
  }
  if (!scope_.is_uniform && random_.one_in(3)) return random_.pick({"LID", "ITEM"});
  return expand(random_.pick(scope_.fixed));
}

std::string Writer::pure_value() {
  if (nesting_ >= deepest_expression || random_.one_in(2)) {
    const std::vector<std::string>& leaves = scope_.is_uniform ? scope_.uniforms : scope_.values;
    if (leaves.empty() || random_.one_in(5)) return fixed_value();
    return expand(random_.pick(leaves));
  }
  if (!scope_.is_uniform && random_.one_in(3)) {
    if (std::string text = call(Helper::Kind::pure); !text.empty()) return text;
  }
  return expand(random_.pick({"($e + $e)", "($e - $e)", "($e ^ $e)", "($e * 5u + 1u)", "($e >> 3)", "($e / ($k | 1u))",
                              "min($e, $e)", "($e & 2u ? $e : $e)", "(uint)($e < $e)", "($e << ($k & 7u))"}));
}

std::string Writer::effectful_value() {
  if (scope_.is_uniform || nesting_ > deepest_expression) return pure_value();
  if (random_.one_in(2)) {
    const Helper::Kind kind = random_.pick({Helper::Kind::pure, Helper::Kind::effectful, Helper::Kind::effectful});
    if (std::string text = call(kind, random_.one_in(2)); !text.empty()) return text;
  }
  if (!features_.side_effects || random_.one_in(3)) return pure_value();
  if (random_.one_in(2) && nesting_ < deepest_expression) {
    return expand(
        random_.pick({"($c ? $x : $x)", "((void)$x, $x)", "(uint)($c && $c)", "(uint)($c || $c)", "($x + $k)"}));
  }
  if (is_kernel_ && features_.atomics && !scope_.is_sharing && random_.one_in(3)) return "atomic_inc(own)";
  const std::string scalar = random_.pick(scope_.scalars);
  const char* assignment = features_.hazards.overwrites ? "({} = $e)" : "({} ^= $e)";
  return expand(fmt::format(random_.pick({"({}++)", "(--{})", "({} += $e)", assignment}), scalar));
}

std::string Writer::condition() {
  if (nesting_ < deepest_expression && random_.one_in(4)) return expand(random_.pick({"($c && $c)", "($c || $c)"}));
  return expand(random_.pick({"$x % 3u != 0", "$x % 3u == 1", "($x & 1u)", "!($x & 2u)", "$e < $e", "$x % 7u > n"}));
}

std::string Writer::bounded(const std::string& source, unsigned most) {
  const std::string value = expand(source);
  if ((most & (most + 1)) == 0) return fmt::format("({} & {}u)", value, most);
  return random_.one_in(2) ? fmt::format("({} % {}u)", value, most + 1) : fmt::format("({} % {}u + 1u)", value, most);
}

std::vector<Region> Writer::regions_in(Space space) const {
  std::vector<Region> regions;
  std::copy_if(scope_.regions.begin(), scope_.regions.end(), std::back_inserter(regions),
               [&](const Region& region) { return region.space == space; });
  return regions;
}

bool Writer::can_call(const Helper& helper) const {
  for (const Space space : helper.regions) {
    const bool writes_shared =
        helper.kind != Helper::Kind::pure && (space == Space::in_global || space == Space::in_local);
    if (regions_in(space).empty() || (writes_shared && scope_.is_sharing)) return false;
  }
  for (const Helper::Parameter parameter : helper.parameters) {
    if (parameter == Helper::Parameter::sums && !has_sums_) return false;
    if (parameter == Helper::Parameter::image && !has_image_) return false;
  }
  return helper.iterations * scope_.repeats <= iterations_left_;
}

std::string Writer::call(Helper::Kind kind, bool has_effectful_argument) {
  std::vector<const Helper*> candidates;
  for (const Helper& helper : helpers_) {
    if (helper.kind == kind && can_call(helper)) candidates.push_back(&helper);
  }
  if (candidates.empty()) return "";
  const Helper& helper = *random_.pick(candidates);
  iterations_left_ -= helper.iterations * scope_.repeats;

  // Arguments are evaluated in any order, so beside one with side effects the others read nothing that can change.
  const std::string other = has_effectful_argument ? "$k" : "$e";
  const bool passes_hash = kind == Helper::Kind::collective || random_.one_in(3);
  std::string pattern = fmt::format("{}({}, ", helper.name, has_effectful_argument ? "$x" : passes_hash ? "h" : "$e");
  pattern += random_.one_in(2) ? "n" : fmt::format("{} % {}u", other, most_n + 1);
  for (const Helper::Parameter parameter : helper.parameters) {
    pattern += ", ";
    switch (parameter) {
      case Helper::Parameter::scalar:
        pattern += other;
        break;
      case Helper::Parameter::record:
        pattern +=
            has_effectful_argument || scope_.records.empty() ? "record(" + other + ")" : random_.pick(scope_.records);
        break;
      case Helper::Parameter::vector:
        pattern += fmt::format("(uint3)({0}, 7u, {0})", other);
        break;
      case Helper::Parameter::scalar_pointer:
        pattern += "&" + random_.pick(scope_.scalars);
        break;
      case Helper::Parameter::sums:
        pattern += "sums";
        break;
      case Helper::Parameter::image:
        pattern += "image, sampler";
        break;
    }
  }
  for (const Space space : helper.regions) pattern += ", " + random_.pick(regions_in(space)).base;
  if (kind == Helper::Kind::collective) pattern += ", tile";
  if (kind == Helper::Kind::procedure) pattern += ", &h";
  return expand(pattern + ")");
}

}  // namespace clslice::suspension
