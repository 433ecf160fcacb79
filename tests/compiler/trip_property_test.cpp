// Generates loops, runs them on a model of OpenCL C's integers, and compares their real trip counts with the formulas.
#include <array>
#include <functional>
#include <random>

#include "analysed.hpp"

namespace clslice::testing {
namespace {

struct ModelType {
  const char* name;
  unsigned bits;
  bool is_signed;

  /// Extended to 64 bits as its sign demands.
  std::uint64_t wrap(std::uint64_t number) const {
    const unsigned spare = 64 - bits;
    return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(number << spare) >> spare)
                     : number << spare >> spare;
  }
  bool less(std::uint64_t a, std::uint64_t b) const {
    return is_signed ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
  }
};

constexpr std::array<ModelType, 8> model_types{{{"int", 32, true},
                                                {"uint", 32, false},
                                                {"long", 64, true},
                                                {"ulong", 64, false},
                                                {"char", 8, true},
                                                {"uchar", 8, false},
                                                {"short", 16, true},
                                                {"ushort", 16, false}}};
constexpr ModelType model_int = model_types[0];
constexpr ModelType model_size = model_types[3];

ModelType promoted(const ModelType& type) { return type.bits < 32 ? model_int : type; }

ModelType common_type(const ModelType& left, const ModelType& right) {
  const ModelType a = promoted(left);
  const ModelType b = promoted(right);
  return a.bits != b.bits ? (a.bits > b.bits ? a : b) : (a.is_signed ? b : a);
}

struct ModelItem {
  std::vector<std::int64_t> arguments;  ///< One of each type.
  Geometry launch;
  Count index = 0;
  std::array<std::uint64_t, 2> counters{};
  bool is_undefined = false;
};

struct Generated {
  std::string text;
  ModelType type;
  std::function<std::uint64_t(ModelItem&)> value;
};

Generated cast_to(const ModelType& type, const Generated& operand) {
  return {"(" + std::string(type.name) + ")(" + operand.text + ")", type,
          [=](ModelItem& item) { return type.wrap(operand.value(item)); }};
}

Generated literal(int number) {
  return {"(" + std::to_string(number) + ")", model_int, [=](ModelItem&) { return model_int.wrap(number); }};
}

std::uint64_t model_operation(const std::string& sign, const ModelType& type, std::uint64_t a, std::uint64_t b,
                              ModelItem& item) {
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if (sign == "+") return a + b;
  if (sign == "-") return a - b;
  if (sign == "*") return a * b;
  if (sign == "&") return a & b;
  if (sign == "<<") return a << b % type.bits;
  if (sign == ">>") return type.is_signed ? static_cast<std::uint64_t>(signed_a >> b % type.bits) : a >> b % type.bits;
  if (sign == "<") return type.less(a, b);
  if (sign == ">") return type.less(b, a);
  if (sign == "<=") return !type.less(b, a);
  if (sign == ">=") return !type.less(a, b);
  if (sign == "!=") return a != b;
  if (sign == "min") return type.less(a, b) ? a : b;
  if (sign == "max") return type.less(a, b) ? b : a;
  item.is_undefined |= b == 0 || (type.is_signed && signed_b == -1);
  if (item.is_undefined) return 0;
  if (sign == "/") return type.is_signed ? static_cast<std::uint64_t>(signed_a / signed_b) : a / b;
  return type.is_signed ? static_cast<std::uint64_t>(signed_a % signed_b) : a % b;
}

Generated combined(const Generated& left, const std::string& sign, const Generated& right) {
  const bool is_shift = sign == "<<" || sign == ">>";
  const bool is_comparison = !is_shift && sign.find_first_of("<>!") == 0;
  const ModelType type = is_shift ? promoted(left.type) : common_type(left.type, right.type);
  const std::string text = sign[0] == 'm'
                               ? sign + "(" + cast_to(type, left).text + ", " + cast_to(type, right).text + ")"
                               : "(" + left.text + " " + sign + " " + right.text + ")";
  return {text, is_comparison ? model_int : type, [=](ModelItem& item) {
            const std::uint64_t a = type.wrap(left.value(item));
            return type.wrap(model_operation(sign, type, a, type.wrap(right.value(item)), item));
          }};
}

struct GeneratedLoop {
  Generated start;
  Generated test;
  Generated next;
  bool tests_last = false;
  bool changes_in_test = false;  ///< The test then reads the counter after the change.

  std::string text(const std::string& name, const std::string& body) const {
    const std::string change = name + " = " + next.text;
    const std::string condition = changes_in_test ? change + ", " + test.text : test.text;
    const std::string block = "{ " + body + (changes_in_test ? "" : change + ";") + " }";
    return std::string(start.type.name) + " " + name + " = " + start.text + "; " +
           (tests_last ? "do " + block + " while (" + condition + "); " : "while (" + condition + ") " + block);
  }

  /// Stops counting at `most`.
  double run(ModelItem& item, std::size_t level, double most, const std::function<void()>& body) const {
    double trips = 0;
    item.counters[level] = start.value(item);
    for (bool is_tested = !tests_last; trips < most && !item.is_undefined; is_tested = true, ++trips) {
      if (is_tested && changes_in_test) item.counters[level] = next.value(item);
      if (is_tested && test.value(item) == 0) break;
      body();
      if (!changes_in_test) item.counters[level] = next.value(item);
    }
    return trips;
  }
};

class LoopGenerator {
 public:
  explicit LoopGenerator(unsigned seed) : random_(seed) {}

  GeneratedLoop loop(std::size_t level) {
    const ModelType type = any_type();
    const Generated counter{level == 0 ? "i" : "j", type, [=](ModelItem& item) { return item.counters[level]; }};
    const bool is_up = below(3) != 0;
    const bool is_scaled = below(5) == 0;
    const std::string move = is_scaled ? (is_up ? pick({"*", "<<"}) : pick({"/", ">>"})) : (is_up ? "+" : "-");
    const Generated step = below(3) != 0 ? literal(static_cast<int>(1 + below(3))) : expression(1);
    const std::string relation =
        below(6) == 0 ? "!=" : (is_up == (below(12) != 0) ? pick({"<", "<="}) : pick({">", ">="}));
    Generated tested = below(6) == 0 ? combined(counter, pick({"+", "-"}), expression(0)) : counter;
    if (below(8) == 0) tested = cast_to(any_type(), tested);
    const Generated start = expression(2);
    const Generated limit = below(4) == 0 ? combined(start, is_up ? "+" : "-", expression(1)) : expression(2);
    GeneratedLoop result{cast_to(type, start), combined(tested, relation, limit),
                         cast_to(type, combined(counter, move, step)), below(4) == 0, below(5) == 0};
    outer_ = level == 0 ? std::optional(counter) : std::nullopt;
    return result;
  }

  ModelItem item() {
    ModelItem item;
    for (const ModelType& type : model_types) {
      const std::uint64_t edge = below(8) != 0 ? 0 : std::uint64_t{1} << (type.bits - 1) << below(2);
      item.arguments.push_back(static_cast<std::int64_t>(type.wrap(edge + below(40) - (edge != 0 ? 20 : 3))));
    }
    item.launch.local[0] = 1 + below(3);
    item.launch.global[0] = item.launch.local[0] * (1 + below(2));
    item.launch.offset[0] = below(2) * below(50);
    return item;
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  ModelType any_type() { return model_types[below(below(2) == 0 ? 2 : model_types.size())]; }

  Generated expression(unsigned depth) {
    if (depth == 0 || below(3) == 0) return leaf();
    const Generated left = expression(depth - 1);
    if (below(8) == 0) return cast_to(any_type(), left);
    const Generated right = expression(depth - 1);
    if (below(12) != 0) {
      return combined(left, pick({"+", "+", "-", "-", "*", "/", "%", "&", "<<", ">>", "min", "max"}), right);
    }
    const Generated condition = combined(below(2) == 0 ? left : leaf(), pick({"<", ">=", "!="}), right);
    const ModelType type = common_type(left.type, right.type);
    return {"(" + condition.text + " ? " + left.text + " : " + right.text + ")", type, [=](ModelItem& item) {
              return type.wrap(condition.value(item) != 0 ? left.value(item) : right.value(item));
            }};
  }

  Generated leaf() {
    if (outer_ && below(3) == 0) return *outer_;
    switch (below(12)) {
      case 0:
        return {"get_global_id(0)", model_size, [](ModelItem& item) { return item.launch.offset[0] + item.index; }};
      case 1:
        return {"get_local_id(0)", model_size, [](ModelItem& item) { return item.index % item.launch.local[0]; }};
      case 2:
        return {"get_group_id(0)", model_size, [](ModelItem& item) { return item.index / item.launch.local[0]; }};
      case 3:
        return {"get_global_size(0)", model_size, [](ModelItem& item) { return item.launch.global[0]; }};
      case 4:
      case 5:
      case 6:
        return literal(static_cast<int>(below(4) == 0 ? 250 + below(10) : below(12)) - 2);
      default: {
        const std::size_t index = below(model_types.size());
        return {"a" + std::to_string(index), model_types[index],
                [=](ModelItem& item) { return static_cast<std::uint64_t>(item.arguments[index]); }};
      }
    }
  }

  std::mt19937_64 random_;
  std::optional<Generated> outer_;  ///< The counter of the loop around the one being made.
};

TEST(Trips, AreNeverFewerThanTheRealOnes) {
  constexpr double longest_run = 300;
  const int seed = GTEST_FLAG_GET(random_seed);
  LoopGenerator generator(static_cast<unsigned>(seed));
  std::string head = "kernel void K(";
  for (std::size_t index = 0; index < model_types.size(); ++index) {
    head += std::string(index == 0 ? "" : ", ") + model_types[index].name + " a" + std::to_string(index);
  }
  std::vector<std::array<GeneratedLoop, 2>> nests;
  std::vector<std::string> texts;
  for (int count = 0; count < 500; ++count) {
    nests.push_back({generator.loop(0), generator.loop(1)});
    texts.push_back(head + ") { " + nests.back()[0].text("i", nests.back()[1].text("j", "")) + " }");
  }
  const std::vector<KernelFacts> facts = facts_of_each(texts);

  int compared = 0;
  int exact = 0;
  for (std::size_t kernel = 0; kernel < nests.size(); ++kernel) {
    for (int launch = 0; launch < 12; ++launch) {
      ModelItem item = generator.item();
      std::array<double, 2> bounds{-1, -1};  // Negative where there is none worth checking.
      for (std::size_t level = 0; level < facts[kernel].loops.size(); ++level) {
        const auto bound = value_of(facts[kernel].loops[level].trips, item.arguments, item.launch);
        if (bound && *bound < longest_run) bounds.at(level) = *bound;
      }
      std::array<double, 2> real{0, 0};
      for (; item.index < item.launch.global[0]; ++item.index) {
        const auto inner = [&] { real[1] = std::max(real[1], nests[kernel][1].run(item, 1, bounds[1] + 1, [] {})); };
        real[0] = std::max(real[0], nests[kernel][0].run(item, 0, bounds[0] < 0 ? 3 : bounds[0] + 1, inner));
      }
      for (std::size_t level = 0; level < 2; ++level) {
        if (bounds[level] < 0 || item.is_undefined) continue;
        ASSERT_LE(real[level], bounds[level])
            << "loop " << level << " of " << texts[kernel] << "\nwith " << ::testing::PrintToString(item.arguments)
            << ", offset " << item.launch.offset[0] << ", size " << item.launch.global[0] << ", groups of "
            << item.launch.local[0];
        compared += real[level] > 1 ? 1 : 0;
        exact += real[level] > 1 && real[level] == bounds[level] ? 1 : 0;
      }
    }
  }
  // To give no bound, or a huge one, would pass the comparison.
  EXPECT_GT(compared, 800);
  EXPECT_GT(exact, compared * 3 / 4);
}

}  // namespace
}  // namespace clslice::testing
