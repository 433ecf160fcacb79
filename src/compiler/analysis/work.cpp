// How the interpreter adds up work, and turns it into facts.
#include "compiler/analysis/work.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/analysis/interpreter.hpp"

namespace clslice {
namespace {

/// In nodes visited and polynomials bounded. A million take about a third of a second and 150 MB.
constexpr std::size_t most_effort_of_kernel = 1'000'000;
constexpr std::size_t most_effort_of_program = 10'000'000;

/// A loop that does no more than this varies no more than a branch does, and is not reported.
constexpr double light_loop_work = 128;

}  // namespace

TripBounds WorkFinder::find(const clang::FunctionDecl& kernel, KernelFacts& facts) {
  const std::size_t left = most_effort_of_program - std::min(effort_, most_effort_of_program);
  Interpreter interpreter(*this, facts, std::min(left, most_effort_of_kernel));
  TripBounds bounds;
  try {
    interpreter.run_kernel(kernel);
    bounds = interpreter.trip_bounds();
  } catch (const Interpreter::TooLarge&) {
    const Finding finding =
        finding_at("more code than the analysis follows", kernel.getLocation(), kernel.getASTContext());
    facts.loops = {{finding, std::nullopt}};
    facts.uneven_work = facts.data_dependent_work = {finding};
  }
  effort_ += interpreter.effort();
  return bounds;
}

void Interpreter::spend(std::size_t effort) {
  effort_ += effort;
  if (this->effort() > most_effort_) throw TooLarge{};
}

void Interpreter::run_kernel(const clang::FunctionDecl& kernel) {
  Frame host{kernel, effects_.shape_of(kernel), nullptr, {}, {}, {}};
  frame_ = &host;
  std::vector<const Value*> arguments;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    arguments.push_back(part_of_argument(static_cast<unsigned>(arguments.size()), 0, parameter->getType()));
  }
  frame_ = nullptr;
  work_.fixed = 1;
  run_function(kernel, arguments);
  write_facts(kernel);
}

TripBounds Interpreter::trip_bounds() const {
  TripBounds bounds;
  for (const auto& [loop, index] : loop_indexes_) {
    if (const std::optional<Term>& trips = loops_[index].trips) bounds[loop] = terms_.most(*trips);
  }
  return bounds;
}

void Interpreter::write_facts(const clang::FunctionDecl& kernel) {
  for (LoopRecord& loop : loops_) {
    facts_.loops.push_back({loop.place, loop.trips ? terms_.formula(*loop.trips) : std::nullopt});
    if (loop.trips && !facts_.loops.back().trips) facts_.loops.back().place.what = "a loop: its formula is too long";
  }
  const auto is_bounded = [](const LoopFacts& loop) { return loop.trips.has_value(); };
  if (const auto work = total(work_); work && llvm::all_of(facts_.loops, is_bounded)) {
    facts_.item_work = terms_.formula(*work);
  }
  if (!facts_.item_work && facts_.data_dependent_work.empty()) {
    facts_.data_dependent_work = {
        finding_at("work whose formula is too long", kernel.getLocation(), kernel.getASTContext())};
  }
  for (unsigned index = 0; index < kernel.getNumParams(); ++index) {
    const clang::QualType type = kernel.getParamDecl(index)->getType();
    const bool is_plain = type->isArithmeticType() || type->isVectorType() || type->isRecordType();
    if (is_plain && (steering_ & argument_bit(index)) != 0) facts_.steering_arguments.push_back(index);
  }
}

Interpreter::Work Interpreter::measured(Action action) {
  Work outside = std::exchange(work_, {});
  action();
  return std::exchange(work_, std::move(outside));
}

std::optional<Term> Interpreter::total(const Work& work) {
  if (work.is_unbounded || work.fixed > static_cast<double>(Formula::most_exact)) return std::nullopt;
  return terms_.make(Terms::Kind::add, work.varying, std::ceil(work.fixed));
}

Interpreter::Work Interpreter::sum(const Work& a, const Work& b) {
  const Term varying = b.has_loop ? terms_.make(Terms::Kind::add, a.varying, b.varying) : a.varying;
  return {a.fixed + b.fixed, varying, a.has_loop || b.has_loop, a.is_unbounded || b.is_unbounded};
}

// Takes the maximum of each part separately, which keeps formulas short and overestimates by less than a factor of two.
Interpreter::Work Interpreter::larger(const Work& a, const Work& b) {
  Work result{std::max(a.fixed, b.fixed), a.has_loop ? a.varying : b.varying, a.has_loop || b.has_loop,
              a.is_unbounded || b.is_unbounded};
  if (a.has_loop && b.has_loop) result.varying = terms_.make(Terms::Kind::maximum, a.varying, b.varying);
  return result;
}

Interpreter::Work Interpreter::gated(const Term& condition, const Work& work) {
  const auto all = work.has_loop && condition.step != always_.step ? total(work) : std::nullopt;
  if (!all || terms_.most(*all) <= light_loop_work) return work;
  return {0, terms_.make(Terms::Kind::when, terms_.sealed(*all), condition), true, false};
}

Interpreter::Work Interpreter::repeated(const std::optional<Term>& times, const Work& work) {
  constexpr double largest_fixed = 1e12;
  const auto each = total(work);
  if (!times || !each) return {0, {}, true, true};
  const Term all = terms_.make(Terms::Kind::multiply, *times, *each);
  if (terms_.is_constant(all) && terms_.most(all) < largest_fixed)
    return {terms_.most(all), under({}, all), true, false};
  return {0, all, true, false};
}

void Interpreter::record_loop(const clang::Stmt& place, const std::string& what, const std::optional<Term>& trips) {
  const auto [entry, is_new] = loop_indexes_.try_emplace(&place, loops_.size());
  if (is_new) return loops_.push_back({finding_at(what, place.getBeginLoc(), unit()), trips});
  LoopRecord& loop = loops_[entry->second];
  if (loop.trips && trips) {
    loop.trips = terms_.make(Terms::Kind::maximum, *loop.trips, *trips);
  } else if (loop.trips) {
    loop.place.what = what;
    loop.trips.reset();
  }
}

void Interpreter::judge_loop(const clang::Stmt& place, const std::string& what, const Work& work, Control own,
                             bool leaves_on_data) {
  const auto all = total(work);
  if (all && terms_.most(*all) <= light_loop_work) return;
  const Control reach = outer_control_ | state().control;
  const auto add = [&](std::vector<Finding>& findings, const char* reason) {
    add_finding(findings, finding_at(what + reason, place.getBeginLoc(), unit()));
  };
  if (own.sources.has(Sources::memory | Sources::position)) {
    add(facts_.uneven_work,
        own.sources.has(Sources::data) ? " whose length depends on memory" : " whose length depends on an id");
  } else if (reach.sources.has(Sources::memory | Sources::position)) {
    add(facts_.uneven_work,
        reach.sources.has(Sources::memory) ? " under a condition on memory" : " under a condition on an id");
  }
  if (own.sources.has(Sources::data)) {
    add(facts_.data_dependent_work, " whose length depends on memory");
  } else if (reach.sources.has(Sources::data)) {
    add(facts_.data_dependent_work, " under a condition on memory");
  } else if (leaves_on_data) {
    add(facts_.data_dependent_work, " whose length depends on what it computes");
  }
  steering_ |= own.hidden | reach.hidden;
}

void Interpreter::give_up_on(const clang::Stmt& place, const std::string& what) {
  record_loop(place, what, std::nullopt);
  const Finding finding = finding_at(what, place.getBeginLoc(), unit());
  add_finding(facts_.uneven_work, finding);
  add_finding(facts_.data_dependent_work, finding);
  work_.has_loop = work_.is_unbounded = true;
}

}  // namespace clslice
