#include "writer.hpp"

namespace clslice::suspension {

std::string cell_type(Space space) {
  constexpr std::array types{"uint", "global uint", "global const uint", "constant uint", "local uint"};
  return types.at(static_cast<std::size_t>(space));
}

void Writer::add_value(const std::string& value) {
  scope_.values.push_back(value);
  scope_.results.push_back(value);
}

void Writer::add_scalar(const std::string& name) {
  add_value(name);
  scope_.scalars.push_back(name);
  const bool overwrites = features_.hazards.overwrites && random_.one_in(2);
  scope_.actions.push_back(
      fmt::format(overwrites ? "{} = h ^ $e;" : random_.pick({"{} += $e;", "{0} = {0} * 3u ^ $e;"}), name));
}

void Writer::add_record(const std::string& name) {
  scope_.records.push_back(name);
  add_value(fmt::format("({0}.tag + (uint)({0}.wide >> 20))", name));
  scope_.actions.push_back(fmt::format("{0}.tag ^= (uchar)$e; {0}.wide += (ulong)$e << 9;", name));
  add_region({name + ".cells", Space::in_private});
}

void Writer::add_vector(const std::string& name, unsigned lanes) {
  add_value(fmt::format(lanes == 3 ? "({0}.x ^ {0}.y * 3u ^ {0}.z * 5u)" : "({0}.x ^ {0}.y * 3u ^ {0}.z * 5u ^ {0}.w)",
                        name));
  scope_.actions.push_back(fmt::format("{0} = {0}.{1} * 3u + $e;", name, lanes == 3 ? "yzx" : "wxyz"));
  scope_.actions.push_back(fmt::format("{}.{} += $e;", name, random_.pick({"x", "z", "xz", "s21"})));
}

void Writer::add_write(Space space, const std::string& statement) {
  if (space == Space::in_private) scope_.actions.push_back(statement);
  if (space == Space::in_global || space == Space::in_local) scope_.shared_writes.push_back(statement);
}

void Writer::add_region(const Region& region) {
  scope_.regions.push_back(region);
  scope_.values.push_back(region.base + "[$i]");
  if (region.space == Space::in_private || region.space == Space::in_local) {
    scope_.results.push_back(fmt::format("SUM({})", region.base));
  }
  add_write(region.space, region.base + random_.pick({"[$i] += $e;", "[$x & 3u] += h;",
                                                      features_.hazards.overwrites ? "[$i] = h;" : "[$i] ^= h;"}));
}

// Each cell has one operation, since two different ones need not commute.
void Writer::add_sums() {
  has_sums_ = true;
  scope_.actions.emplace_back("atomic_add(sums, $x ^ h);");
  scope_.actions.emplace_back(
      random_.pick({"atomic_xor(sums + 1, h);", "atomic_max(sums + 2, h);", "atomic_inc(sums + 3);"}));
}

void Writer::declare() {
  const unsigned choice = random_.below(8);
  if (choice < 3 && features_.pointers && !scope_.regions.empty()) return declare_pointer();
  if (choice < 5 && features_.aggregates) return declare_aggregate();
  if (choice == 5) return declare_array();
  if (choice == 6) return declare_narrow_or_wide();
  declare_scalar();
}

void Writer::declare_scalar() {
  const std::string name = new_name("v");
  if (random_.one_in(4)) {
    const std::string second = new_name("v");
    line(fmt::format("uint {0} = $x, {1} = {0} + $e;", name, second));
    add_scalar(second);
  } else if (random_.one_in(4)) {
    line(fmt::format("const uint {} = $x;", name));
    return add_value(name);
  } else {
    line(fmt::format(random_.one_in(4) ? "uint {0}; {0} = $e;" : "uint {} = $x;", name));
  }
  add_scalar(name);
}

void Writer::declare_narrow_or_wide() {
  struct Form {
    const char *declaration, *value, *action;
  };
  std::vector<Form> forms{
      {"bool {0} = $c;", "(uint){0}", "{0} = {0} != ($e % 3u == 0);"},
      {"char {0} = as_char((uchar)$x);", "(uint){0}", "{0} ^= as_char((uchar)$e);"},
      {"ushort {0} = (ushort)$x;", "(uint){0}", "{0} += $e;"},
      {"int {0} = as_int($x);", "(uint){0}", "{0} = {0} / 2 - (int)($e & 1023u);"},
      {"ulong {0} = $x * 0x100000001UL;", "(uint)({0} ^ {0} >> 32)", "{0} = {0} * 0x10003UL + $e;"},
      {"volatile uint {0} = $x;", "{0}", "{0} += $e;"},
  };
  if (features_.floats) {
    forms.insert(forms.end(), 4,
                 {"float {0} = $x & 255u;", "as_uint({0})", "{0} = {0} * 0.7f + (float)($e % 99u + 1u);"});
  }
  const Form form = random_.pick(forms);
  const std::string name = new_name("v");
  line(fmt::format(form.declaration, name));
  add_value(fmt::format(form.value, name));
  scope_.actions.push_back(fmt::format(form.action, name));
}

void Writer::declare_array() {
  const std::string name = new_name("a");
  if (random_.one_in(4)) {
    line(fmt::format("uint {}[2][4] = {{{{$e, 1u}}, {{h, 2u, $e}}}};", name));
    add_region({name + "[0]", Space::in_private});
    return add_region({name + "[1]", Space::in_private});
  }
  line(fmt::format(random_.pick({"uint {}[4] = {{$e, h, 3u, $e}};", "uint {}[] = {{1u, $x, $k, 4u}};",
                                 "uint {}[4] = {{0}};", "uint {0}[4]; FILL({0}, h);"}),
                   name));
  add_region({name, Space::in_private});
}

void Writer::declare_aggregate() {
  const std::string name = new_name("s");
  switch (random_.below(5)) {
    case 0:
      line(fmt::format("Record {} = {{(uchar)$e, {{h, $e}}, 5UL}};", name));
      return add_record(name);
    case 1:
      line(fmt::format("Record {} = {};", name, scope_.records.empty() ? "record($x)" : random_.pick(scope_.records)));
      return add_record(name);
    case 2:
      line(fmt::format("union {{ uint whole; uchar bytes[4]; }} {} = {{$x}};", name));
      scope_.actions.push_back(name + ".bytes[$i] += $e;");
      return add_value(name + ".whole");
    case 3:
      line(fmt::format("uint3 {} = (uint3)($e, h, $e);", name));
      return add_vector(name, 3);
    default:
      line(fmt::format("uint4 {} = (uint4)(1u, 2u, 3u, 4u) * $x;", name));
      return add_vector(name, 4);
  }
}

// A pointer only ever points to what was in scope at its declaration, so it cannot outlive that.
void Writer::declare_pointer() {
  const Region first = random_.pick(scope_.regions);
  const Region second = random_.pick(regions_in(first.space));
  const std::string name = new_name("p");
  const auto pattern = [&](const char* text) {
    return fmt::format(text, name, cell_type(first.space), first.base, second.base);
  };
  const auto add_cell = [&](const std::string& cell) {
    add_value(cell);
    add_write(first.space, cell + " += $e;");
  };
  switch (random_.below(6)) {
    case 0:
      line(pattern("{1} *{0} = $c ? {2} : {3};"));
      scope_.actions.push_back(pattern("{0} = {0} == {2} ? {3} : {2};"));
      return add_region({name, first.space});
    case 1:
      line(pattern("{1} *{0} = {2}, *{0}b = {3};"));
      scope_.actions.push_back(pattern("{{ {1} *t = {0}; {0} = {0}b; {0}b = t; }}"));
      add_region({name + "b", first.space});
      return add_region({name, first.space});
    case 2:
      line(pattern("{1} *const {0}b = {2}, *{0} = {0}b + $i;"));
      scope_.actions.push_back(pattern("if (++{0} == {0}b + 4) {0} -= 4;"));
      add_value(pattern("(uint)({0} - {0}b)"));
      return add_cell(pattern("(*{0})"));
    case 3:
      line(pattern("{1} *{0} = 0; if ($c) {0} = {2};"));
      scope_.actions.push_back(pattern("if ({0}) {0} = 0; else {0} = {3};"));
      add_write(first.space, pattern("if ({0}) {0}[$i] ^= h;"));
      return add_value(pattern("({0} ? {0}[1] : 9u)"));
    case 4:
      // Never all constant: Oclgrind and rusticl fail on a constant initialiser that holds an address.
      line(pattern("struct {{ uint at; {1} *cells; }} {0} = {{h & 3u, {2}}};"));
      scope_.actions.push_back(pattern("{0}.at = ({0}.at + 1u) & 3u; if ($c) {0}.cells = {3};"));
      return add_cell(pattern("{0}.cells[{0}.at]"));
    default:
      const std::string scalar = random_.pick(scope_.scalars);
      line(fmt::format("uint *{} = $c ? &{} : &{};", name, scalar, random_.pick(scope_.scalars)));
      add_value(pattern("(*{0})"));
      scope_.actions.push_back(pattern("*{0} += $e;"));
  }
}

}  // namespace clslice::suspension
