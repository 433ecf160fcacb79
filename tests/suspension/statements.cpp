#include "writer.hpp"

namespace clslice::suspension {

constexpr unsigned deepest_block = 5;

void Writer::line(const std::string& pattern) {
  text_ += std::string(std::size_t{2} * scope_.depth, ' ') + expand(pattern) + "\n";
  --lines_left_;
}

void Writer::open(const std::string& pattern) {
  line(pattern.empty() ? "{" : pattern + " {");
  outer_scopes_.push_back(scope_);
  scope_.results.clear();
  ++scope_.depth;
}

void Writer::close(const std::string& pattern) {
  mix_results();
  scope_ = outer_scopes_.back();
  outer_scopes_.pop_back();
  line("}" + pattern);
}

void Writer::mix_results() {
  if (scope_.results.empty()) return;
  std::string hash = "h";
  for (const std::string& result : scope_.results) hash = fmt::format("MIX({}, {})", hash, result);
  scope_.results.clear();
  line("h = " + hash + ";");
}

void Writer::statements() {
  for (unsigned count = random_.between(1, 3); count > 0; --count) {
    statement();
    if (lines_left_ <= 0) break;
  }
}

void Writer::statement() {
  if (scope_.is_uniform) return uniform_statement();
  const unsigned choice = random_.below(10);
  if (choice < 3 && lines_left_ > 0 && scope_.depth < deepest_block) return compound_statement();
  if (choice == 3 || choice == 4) return declare();
  if (choice == 5 && !scope_.exits.empty()) return line("if ($c) " + random_.pick(scope_.exits));
  simple_statement();
}

void Writer::simple_statement() {
  const unsigned choice = random_.below(10);
  if (choice < 2) {
    if (const std::string text = call(Helper::Kind::procedure, random_.one_in(2)); !text.empty())
      return line(text + ";");
  }
  if (choice == 2 && features_.macros && iterations_left_ / scope_.repeats >= most_n) {
    iterations_left_ -= scope_.repeats * most_n;
    return line(fmt::format("STIR({}, n);", random_.pick(scope_.scalars)));
  }
  if (choice < 4) return line("h = MIX(h, $x);");
  if (choice < 6 && !scope_.is_sharing && !scope_.shared_writes.empty())
    return line(random_.pick(scope_.shared_writes));
  // The newest variables are the likeliest, or those of inner blocks would seldom change.
  const auto count = static_cast<unsigned>(scope_.actions.size());
  line(scope_.actions[count - 1 - random_.below(random_.between(1, count))]);
}

void Writer::compound_statement() {
  const unsigned choice = random_.below(10);
  if (choice < 2 && features_.hazards.switches) return switch_statement();
  if (choice == 2 && features_.gotos) {
    // The jump leaves a block, so it passes no declaration that is still in scope at the label.
    const std::string label = new_name("skip");
    open("");
    scope_.exits.insert(scope_.exits.end(), 3, "goto " + label + ";");
    loop();
    line("if ($c) goto " + label + ";");
    statement();
    close();
    return line(label + ":;");
  }
  if (choice == 3 || choice == 4) {
    open("if ($c)");
    if (random_.one_in(2)) {
      const std::string shadowed = random_.pick(scope_.scalars);
      line(fmt::format("uint {} = h + $k;", shadowed));
      add_scalar(shadowed);
    }
    statements();
    if (random_.one_in(2)) {
      close();
      open("else");
      statements();
    }
    return close();
  }
  loop();
}

void Writer::switch_statement() {
  open("switch ($x % 4u)");
  scope_.exits.emplace_back("break;");
  for (const char* label : {"case 0:", random_.pick({"default:", "case 3:"}), "case 1: case 2:"}) {
    open(label);
    statement();
    close(random_.one_in(3) ? "" : " break;");
  }
  close();
}

}  // namespace clslice::suspension
