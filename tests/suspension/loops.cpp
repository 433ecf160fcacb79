// Each form runs its body at most `most` + 1 times, whatever the body does and wherever it continues.

#include <algorithm>

#include "writer.hpp"

namespace clslice::suspension {
namespace {

struct CounterType {
  const char *name, *least, *most;
  bool is_signed;
};

// Only a counter's low 32 bits reach the hash, so the width of size_t does not show.
constexpr std::initializer_list<CounterType> counter_types{
    {"int", "INT_MIN", "INT_MAX", true},     {"int", "INT_MIN", "INT_MAX", true},
    {"uint", "0u", "UINT_MAX", false},       {"size_t", "0u", "~(size_t)0", false},
    {"uchar", "0", "UCHAR_MAX", false},      {"long", "LONG_MIN", "LONG_MAX", true},
    {"short", "SHRT_MIN", "SHRT_MAX", true}, {"ulong", "0UL", "ULONG_MAX", false}};

}  // namespace

void Writer::loop() {
  // The test runs once more than the body.
  const unsigned room = iterations_left_ / scope_.repeats;
  if (room < 4) return;
  const unsigned most =
      std::min(room - 2, scope_.repeats > 1 ? random_.between(2, 5) : random_.pick({3u, 5u, 7u, 12u}));
  const unsigned repeats = scope_.repeats;
  scope_.repeats *= most + 2;
  iterations_left_ -= scope_.repeats;

  const unsigned choice = random_.below(12);
  if (!may_branch()) {
    plain_loop(most);
  } else if (choice == 0 && features_.gotos) {
    backward_goto(most);
  } else if (choice == 1 && features_.pointers && !scope_.is_uniform && !scope_.regions.empty()) {
    pointer_loop(most);
  } else if (choice < 4) {
    open_ended_loop(most);
  } else if (choice < 6) {
    changing_loop(most);
  } else if (choice < 9) {
    counted_loop(most);
  } else {
    plain_loop(most);
  }
  scope_.repeats = repeats;
}

void Writer::loop_body(const std::string& counter, const std::string& end) {
  if (!counter.empty()) {
    scope_.values.push_back("(uint)" + counter);
    if (scope_.is_uniform) scope_.uniforms.push_back("(uint)" + counter);
    line(fmt::format("h = MIX(h, {});", counter));
  }
  if (may_jump()) scope_.exits.insert(scope_.exits.end(), {"break;", "continue;"});
  statements();
  if (scope_.is_uniform && may_jump() && random_.one_in(3)) {
    // No barrier is left in this iteration, so items may skip the rest of it as they like.
    diverge(
        [&] {
          line("if ($c) continue;");
          statement();
        },
        {"continue;"});
  }
  close(end);
}

// These all count with `i`, so that nested ones shadow it.
void Writer::plain_loop(unsigned most) {
  const bool is_constant = scope_.depth > 1 && random_.one_in(4);
  const std::string count = is_constant                           ? std::to_string(most)
                            : most >= most_n && random_.one_in(2) ? "n"
                                                                  : bounded("$k", most);
  // Only one of its lanes is read, so the others need not be saved. Sums of small whole numbers are exact.
  const std::string vector = features_.aggregates && random_.one_in(2) ? new_name("w") : "";
  if (!vector.empty()) line(fmt::format("float4 {} = 1.0f;", vector));
  bool is_within_input = is_kernel_;
  if (features_.macros && random_.one_in(2)) {
    open(fmt::format("REPEAT(i, {})", count));
  } else if (!scope_.is_uniform && random_.one_in(4)) {
    is_within_input = false;
    open(fmt::format("for (size_t i = get_local_id(0); i < {0} * get_local_size(0); i += get_local_size(0))", count));
  } else {
    if (random_.one_in(3))
      line(is_constant ? "#pragma unroll" : random_.pick({"#pragma unroll 1", "#pragma unroll 2"}));
    open(fmt::format(random_.pick({"for (uint i = 0; i < {}; ++i)", "for (int i = 0; i < {}; i++)"}), count));
  }
  if (is_within_input) line("h = MIX(h, in[i]);");
  if (!vector.empty()) line(fmt::format("{0} = {0} + (float4)(1.0f, 2.0f, 3.0f, 4.0f);", vector));
  loop_body("i");
  if (!vector.empty()) line(fmt::format("h = MIX(h, (uint){}.{});", vector, random_.pick({"x", "y", "z", "w"})));
}

void Writer::counted_loop(unsigned most) {
  const CounterType type = random_.pick(counter_types);
  const std::string counter = new_name("i");
  const bool is_up = !random_.one_in(3);
  const std::string relation = random_.pick({is_up ? "<" : ">", is_up ? "<" : ">", is_up ? "<=" : ">=", "!="});

  unsigned longest_step = 1;
  std::string step = fmt::format(is_up ? random_.pick({"++{}", "{}++"}) : random_.pick({"--{}", "{} -= 1"}), counter);
  if (relation != "!=" && random_.one_in(2)) {
    longest_step = random_.between(2, 3);
    std::string stride = std::to_string(longest_step);
    if (random_.one_in(2)) stride = fmt::format("({})($k % {}u + 1u)", type.name, longest_step);
    step = fmt::format(random_.pick({"{0} {1}= {2}", "{0} = {0} {1} {2}"}), counter, is_up ? '+' : '-', stride);
  }

  // How far past its bound the counter can end. A range at a limit of the type leaves just that much room.
  const unsigned overshoot = longest_step - (relation == "<=" || relation == ">=" ? 0 : 1);
  std::string count = bounded("$k", most);
  if (random_.one_in(2)) {
    count = new_name("c");
    line(fmt::format("const uint {} = {};", count, bounded("$x", most)));
  }
  count = fmt::format("({}){}", type.name, count);
  const unsigned place = random_.below(4);
  std::string low = std::to_string(is_up ? 0 : overshoot);
  if (place == 0) low = fmt::format("({} + {})", type.least, low);
  if (place == 1 && type.is_signed) low = "-3";
  std::string high = low == "0" ? count : fmt::format("{} + {}", low, count);
  if (place == 2) {
    high = fmt::format("({} - {})", type.most, is_up ? overshoot : 0);
    low = fmt::format("{} - {}", high, count);
  }
  // The start may then be past the bound.
  if (place == 3 && is_up && relation != "!=") low = fmt::format("({})($k & 3u)", type.name);

  std::string test = fmt::format("{} {} {}", counter, relation, is_up ? high : low);
  if (relation == "<" && random_.one_in(4)) test = fmt::format("{} > {}", high, counter);
  if (random_.one_in(6)) test = fmt::format(random_.pick({"{} && $c", "$x % 8u != 7u && {}"}), test);
  if (random_.one_in(6)) step += ", h = MIX(h, $x)";
  const bool outlives_loop = random_.one_in(4);
  if (outlives_loop) line(fmt::format("{} {};", type.name, counter));
  open(fmt::format("for ({}{} = {}; {}; {})", outlives_loop ? "" : type.name + std::string(" "), counter,
                   is_up ? low : high, test, step));
  loop_body(counter);
  if (outlives_loop) add_value("(uint)" + counter);
}

// Loops that look counted, and are not quite.
void Writer::changing_loop(unsigned most) {
  struct Form {
    const char *before, *header, *first;
  };
  const Form form = random_.pick<Form>({
      {"int {1} = {2};", "for (int {0} = 0; {0} < {1}; ++{0})", "if ($c) --{1};"},
      {"uint {1} = {2};", "for (uint {0} = 0; {0} < {1}; ++{0})", "if ({1} < {3}u && $c) ++{1};"},
      {"uint {1} = {2}, *{1}p = &{1};", "for (uint {0} = 0; {0} < {1}; ++{0})", "if ($c) *{1}p /= 2u;"},
      {"uint {1}[1] = {{{2}}};", "for (uint {0} = 0; {0} <= {1}[0]; ++{0})", "{1}[0] = $e % {3}u;"},
      {"uint {1} = {2};", "for (uint {0} = 0; {0} < {1}; ++{0})", "if ($c) {0} += 2u;"},
      {"uint {1} = {2};", "for (uint {0} = 0, *{1}p = &{0}; {0} < {1}; ++{0})", "*{1}p += $e & 1u;"},
      {"uint {1} = 1u;", "for (uint {0} = 0; {0} < {2}; {0} += {1})", "{1} = $e % 3u + 1u;"},
      {"int {1} = {2};", "for (int {0} = 0; {0} < {1}; ++{0}, --{1})", ""},
      {"", "for (uint {0} = 0; {0} < $x % {3}u + 1u; ++{0})", ""},
      {"", "for (uint {0} = 0; {0} < {2}; {0} += $e % 2u + 1u)", ""},
      {"", "for (uint {0} = {2}; {0}-- > 0;)", ""},
      {"", "for (uint {0} = {2}; {0} <= {3}u; --{0})", ""},
      {"", "for (uint {0} = 1u << {2}; {0} > 0; {0} >>= 1)", ""},
      {"", "for (uchar {0} = 254; {0} != (uchar)(254u + {2}); ++{0})", ""},
      {"", "for (uint {0} = UINT_MAX - 1u; {0} != {2} - 2u; ++{0})", ""},
  });
  const std::string counter = new_name("i");
  const std::string other = new_name("c");
  const std::string count = bounded("$k", most);
  if (*form.before != '\0') line(fmt::format(form.before, counter, other, count, most));
  open(fmt::format(form.header, counter, other, count, most));
  if (*form.first != '\0') line(fmt::format(form.first, counter, other, count, most));
  loop_body(counter);
}

void Writer::open_ended_loop(unsigned most) {
  const std::string counter = new_name("w");
  line(fmt::format("int {} = {};", counter, bounded("$x", most)));
  add_value("(uint)" + counter);
  const std::string test =
      fmt::format(random_.pick({"{}-- > 0", "--{} >= 0 && $c", "($c ? --{0} : ({0} -= 2)) >= 0"}), counter);
  switch (random_.below(4)) {
    case 0:
      open("do");
      return loop_body(counter, " while (" + test + ");");
    case 1:
      open(random_.pick({"for (;;)", "while (true)"}));
      line("if (!(" + test + ")) break;");
      return loop_body(counter);
    case 2:
      open(fmt::format("while ({} > 0)", counter));
      line(counter + "--;");
      return loop_body(counter);
    default:
      open("while (" + test + ")");
      return loop_body(counter);
  }
}

void Writer::pointer_loop(unsigned most) {
  const Region region = random_.pick(scope_.regions);
  const std::string name = new_name("p");
  const std::string count = bounded("$k", std::min(most, region_cells));
  open(fmt::format("for ({0} *{1} = {2}, *{1}e = {1} + {3}; {1} {4} {1}e; ++{1})", cell_type(region.space), name,
                   region.base, count, random_.pick({"<", "!="})));
  add_value("(*" + name + ")");
  add_write(region.space, "*" + name + " += h;");
  loop_body("");
}

void Writer::backward_goto(unsigned most) {
  const std::string counter = new_name("g");
  const std::string label = new_name("again");
  line(fmt::format("uint {} = {};", counter, bounded("$x", most)));
  add_value(counter);
  const std::string jump = fmt::format("if ({0} > 0) {{ --{0}; goto {1}; }}", counter, label);
  open(label + ":");
  scope_.exits.push_back("{ " + jump + " }");
  statements();
  close();
  line(jump);
}

}  // namespace clslice::suspension
