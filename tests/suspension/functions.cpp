#include "writer.hpp"

namespace clslice::suspension {

constexpr const char* image_parameters = ", read_only image2d_t image, sampler_t sampler";
constexpr const char* image_value = "read_imageui(image, sampler, (int2)((int)(h & 7u), (int)($k & 3u))).y";

Helper Writer::write_helper(const std::string& name, Helper::Kind kind) {
  using Parameter = Helper::Parameter;
  Helper helper;
  helper.name = name;
  helper.kind = kind;
  const bool is_pure = kind == Helper::Kind::pure;
  const bool is_procedure = kind == Helper::Kind::procedure;
  const bool is_collective = kind == Helper::Kind::collective;
  const unsigned iterations = iterations_left_;
  scope_.depth = 1;
  scope_.fixed = {"n"};
  scope_.values = {"h"};

  helper.signature = fmt::format("{} {}(uint h, uint n", is_procedure ? "void" : "uint", name);
  const auto add = [&](Parameter parameter, const char* declaration) {
    helper.parameters.push_back(parameter);
    helper.signature += declaration;
  };
  add(Parameter::scalar, ", uint x");
  add_scalar("x");
  if (features_.aggregates && random_.one_in(2)) {
    add(Parameter::record, ", Record r");
    if (features_.hazards.changes_record_parameters) {
      add_record("r");
    } else {
      add_value("(r.tag + SUM(r.cells) + (uint)r.wide)");
    }
  }
  if (features_.aggregates && random_.one_in(3)) {
    add(Parameter::vector, ", uint3 lanes");
    add_vector("lanes", 3);
  }
  if (!is_pure) {
    add(Parameter::scalar_pointer, ", uint *trace");
    scope_.values.emplace_back("(*trace)");
    line("*trace = MIX(*trace, h);");
    scope_.actions.emplace_back("*trace += $e;");
  }
  if (!is_pure && features_.atomics && random_.one_in(2)) {
    add(Parameter::sums, ", global uint *sums");
    add_sums();
  }
  if (features_.hazards.passes_images && !random_.one_in(4)) {
    add(Parameter::image, image_parameters);
    has_image_ = true;
    add_value(image_value);
  }
  if (features_.pointers && !random_.one_in(3)) {
    std::vector<Space> spaces{Space::in_input, Space::in_constant, Space::in_private, Space::in_global};
    if (features_.barriers) spaces.push_back(Space::in_local);
    const Space space = random_.pick(spaces);
    const bool is_read_only = space == Space::in_input || space == Space::in_constant;
    helper.regions.push_back(space);
    helper.signature += fmt::format(", {} *cells", cell_type(space));
    if (is_pure && !is_read_only) {
      scope_.values.emplace_back("cells[$i]");  // As a region it could be written.
    } else {
      add_region({"cells", space});
    }
  }
  if (is_collective) {
    helper.signature += ", local uint *tile";
    add_tile();
  }
  helper.signature += is_procedure ? ", uint *result)" : ")";

  if (may_jump()) scope_.exits = {is_procedure ? "{ *result += h; return; }" : "return h + $x;"};
  if (!random_.one_in(5)) loop();
  if (is_collective) share();
  while (lines_left_ > 0) statement();
  mix_results();
  line(is_procedure ? "*result ^= h;" : random_.pick({"return h;", "return MIX(h, $x);"}));
  helper.iterations = iterations - iterations_left_;
  helper.body = " {\n" + text_ + "}\n";
  return helper;
}

std::string Writer::write_kernel(const Subject& subject) {
  is_kernel_ = true;
  has_image_ = features_.image;
  scope_.depth = 1;
  scope_.fixed = {"n", "m", "in[GROUP]", "table[n]", "in[m & 63u]"};
  scope_.values = {"h", "h", "in[$e & 63u]"};
  if (features_.barriers) {
    line(fmt::format("local uint tile[{}]{};", region_cells * subject.group_items(),
                     features_.atomics ? ", tally" : ""));
  }
  line("uint h = in[ITEM & 63u], x = m;");
  line("global uint *own = cells + 4u * ITEM;");
  add_scalar("x");
  add_region({"own", Space::in_global});
  if (features_.pointers) {
    add_region({random_.pick({"in", "(in + LID)"}), Space::in_input});
    add_region({random_.pick({"(table + n)", "primes"}), Space::in_constant});
    scope_.regions.push_back({"table", Space::in_constant});
    declare_array();
  }
  if (features_.atomics) add_sums();
  if (features_.image) add_value(image_value);
  for (unsigned count = random_.between(1, 3); count > 0; --count) declare();

  std::vector<std::string> returns;
  if (features_.jumps) returns = {"{ out[ITEM] += h; return; }"};
  if (features_.barriers) {
    line("FILL(tile + 4u * LID, h); FILL(scratch + 4u * LID, x);");
    add_region({"(scratch + 4u * LID)", Space::in_local});
    add_tile();
    if (features_.atomics) {
      line("if (LID == 0) tally = m;");
      line("barrier(CLK_LOCAL_MEM_FENCE);");
      scope_.shared_writes.insert(scope_.shared_writes.end(), 2, "atomic_add(&tally, h);");
    }
  }

  if (may_jump()) scope_.exits = returns;

  // First of all, so that every kernel has something to suspend.
  loop();
  while (lines_left_ > 0) statement();
  if (features_.barriers) {
    if (const std::string text = call(Helper::Kind::collective); !text.empty()) line("h = " + text + ";");
    share();
    if (features_.atomics) line("h = MIX(h, tally); barrier(CLK_LOCAL_MEM_FENCE);");
  }
  diverge(
      [&] {
        // Or many helpers would never be called.
        if (const std::string text = call(Helper::Kind::procedure); !text.empty()) line(text + ";");
        for (const Helper::Kind kind : {Helper::Kind::pure, Helper::Kind::effectful}) {
          if (const std::string text = call(kind); !text.empty()) line("h = MIX(h, " + text + ");");
        }
        statement();
      },
      returns);
  mix_results();
  line("out[ITEM] += h;");  // An addition, so that it shows if it runs twice.

  return fmt::format(
      "kernel void {}(global uint *out, global uint *cells, global uint *sums, global const uint *in,\n"
      "              constant uint *table, uint n, uint m{}{}) {{\n{}}}\n",
      subject.name, features_.barriers ? ", local uint *scratch" : "", features_.image ? image_parameters : "", text_);
}

}  // namespace clslice::suspension
