#include "compiler/analysis/trip_count.hpp"

#include <algorithm>
#include <vector>

namespace clslice {
namespace {

using ValueOp = Value::Op;
using TermKind = Terms::Kind;

/// The counter plus `offset`, held in `type`.
struct Stage {
  IntegerType type;
  const Value* offset = nullptr;
};

/// From the counter itself outwards. Empty if the value is not the counter plus something.
using Stages = std::vector<Stage>;

Stages stages_of(const Value* value, const Value* counter, Values& values, unsigned depth_left = 6) {
  if (value == counter) return {{counter->type, values.constant(0)}};
  if (depth_left == 0 || !value->wraps() || value->op == ValueOp::multiply) return {};
  for (std::size_t side = 0; side < (value->op == ValueOp::add ? 2 : 1); ++side) {
    Stages stages = stages_of(value->operands[side], counter, values, depth_left - 1);
    if (stages.empty()) continue;
    const Value* offset = stages.back().offset;
    if (const Value* other = value->operands[1 - side]) {
      // Adding 0xFFFFFFFF to a uint is the same as subtracting 1.
      if (other->is_constant()) other = values.constant(other->number, {value->type.bits, true});
      offset = values.make(value->op, {}, offset, other);
    }
    stages.push_back({value->type, offset});
    return stages;
  }
  return {};
}

struct Test {
  enum class Relation { below, above, different };

  Stages stages;
  Relation relation = Relation::below;
  const Value* limit = nullptr;  ///< The loop does not run its body at this value.
};

std::optional<Test> test_of(const Value* condition, const Value* counter, Values& values) {
  const bool is_negated = condition->op == ValueOp::negation;
  const Value* comparison = is_negated ? condition->operands[0] : condition;
  if (comparison->op != ValueOp::less && !(is_negated && comparison->op == ValueOp::equal)) return std::nullopt;
  for (std::size_t side = 0; side < 2; ++side) {
    Test test{stages_of(comparison->operands[side], counter, values), {}, comparison->operands[1 - side]};
    if (test.stages.empty()) continue;
    const bool is_below = (side == 0) != is_negated;
    if (comparison->op == ValueOp::equal) {
      test.relation = Test::Relation::different;
    } else {
      test.relation = is_below ? Test::Relation::below : Test::Relation::above;
      if (is_negated) test.limit = values.plus(test.limit, values.constant(is_below ? 1 : -1));
    }
    test.limit = values.minus(test.limit, test.stages.back().offset);
    return test;
  }
  return std::nullopt;
}

/// A counter that is multiplied or divided.
struct Scaling {
  const Value* factor = nullptr;
  bool grows = false;
  std::vector<IntegerType> types;  ///< Those that hold it on the way.
};

std::optional<Scaling> scaling_of(const Counter& counter, Values& values) {
  Scaling scaling;
  const auto unconverted = [&](const Value* value) {
    for (; value->op == ValueOp::convert; value = value->operands[0]) scaling.types.push_back(value->type);
    return value;
  };
  const Value* change = unconverted(counter.after);
  const bool is_quotient = change->op == ValueOp::divide || change->op == ValueOp::shift_down;
  if (!is_quotient && change->op != ValueOp::multiply && change->op != ValueOp::add) return std::nullopt;
  scaling.types.push_back(change->type);
  scaling.grows = !is_quotient;
  const Value* left = change->operands[0];
  const Value* right = change->operands[1];
  if (change->op == ValueOp::multiply && left->serial < counter.before->serial) std::swap(left, right);
  if (change->op == ValueOp::multiply && left->is_constant()) std::swap(left, right);
  if (unconverted(left) != counter.before || (change->op == ValueOp::add && left != right)) return std::nullopt;
  scaling.factor = change->op == ValueOp::add ? values.constant(2) : right;
  return scaling;
}

bool varies_by_iteration(const Value* value) { return value->sources.has(Sources::data | Sources::carried); }

class TripCounter {
 public:
  TripCounter(Test test, const Counter& counter, Values& values, Bounds& bounds, Terms& terms)
      : test_(std::move(test)), counter_(counter), values_(values), bounds_(bounds), terms_(terms) {}

  TripCount count() {
    if (const auto scaling = scaling_of(counter_, values_)) return count_scaled(*scaling);
    const Stages change = stages_of(counter_.after, counter_.before, values_);
    const auto keeps_bits = [&](const Stage& stage) { return stage.type.bits >= type().bits; };
    if (change.empty() || !std::all_of(change.begin(), change.end(), keeps_bits)) {
      return failure("its counter does not move by a step");
    }
    return count_stepped(change.back().offset);
  }

 private:
  IntegerType type() const { return counter_.before->type; }
  bool is_unequal() const { return test_.relation == Test::Relation::different; }
  bool changes_before_first_test() const { return counter_.tests_last && !counter_.changes_in_test; }

  static TripCount failure(const char* why) { return {std::nullopt, why, nullptr, {}}; }

  TripCount unknown_bound(const Sources& sources) const {
    return failure(sources.has(Sources::data) ? "its bound or its step comes from memory"
                                              : "its bound or its step does not follow from integer arguments");
  }

  void demand(const std::optional<Term>& low, const std::optional<Term>& high) {
    is_known_ = is_known_ && low && high;
    if (is_known_) demands_ = under(demands_, terms_.demand_order(*low, *high));
  }
  void demand_at_least(const Value* value, double least) { demand(terms_.constant(least), bounds_.lower(value)); }
  void demand_at_most(const Value* value, double most) { demand(bounds_.upper(value), terms_.constant(most)); }

  void demand_fit(const Value* value, IntegerType holder) {
    if (holder.holds_all_of(value->type)) return;
    demand_at_least(value, holder.least());
    demand_at_most(value, holder.most());
  }

  /// Its type may be wider than the counter's, and a constant's is whatever it was written in.
  const Value* step_in_type(const Value* step) const {
    return step->is_constant() ? values_.constant(step->number, {type().bits, true}) : step;
  }

  TripCount count_stepped(const Value* any_step) {
    const Value* step = step_in_type(any_step);
    const Sources sources = counter_.start->sources | test_.limit->sources | step->sources;
    const bool moves_up = is_unequal() ? !is_written_negative(step) : test_.relation == Test::Relation::below;
    const auto onward = [&](const Value* from, const Value* to) {
      return moves_up ? values_.minus(to, from) : values_.minus(from, to);
    };
    const Value* first = changes_before_first_test() ? values_.plus(counter_.start, step) : counter_.start;
    const Value* distance = onward(first, test_.limit);
    const Value* stride = onward(values_.constant(0), step);
    const auto longest = bounds_.upper(distance);
    const auto slowest = bounds_.lower(stride);
    const auto has_varying_offset = [](const Stage& stage) { return varies_by_iteration(stage.offset); };
    if (!longest || !slowest || std::any_of(test_.stages.begin(), test_.stages.end(), has_varying_offset)) {
      return unknown_bound(sources);
    }
    if (terms_.most(*slowest) < 1) return failure("its counter may never reach its bound");
    const Term trips = terms_.make(TermKind::maximum, terms_.make(TermKind::divide_up, *longest, *slowest), 0);

    // The last value that passes the test, and the furthest that is tested at all.
    const Value* last = values_.plus(test_.limit, values_.constant(moves_up ? -1 : 1));
    const Value* beyond = values_.plus(last, step);
    const bool is_unit = terms_.most(*slowest) == 1 && bounds_.exactly(stride);
    if (const auto exact_distance = bounds_.exactly(distance); !is_unit && exact_distance && bounds_.exactly(stride)) {
      const Value* covered = values_.known(terms_.make(TermKind::multiply, trips, *slowest), {}, {});
      if (is_unequal()) demand_at_most(values_.minus(covered, distance), 0);
      // In other cases the simpler bound is wrong only close to the limit of a large type.
      if (is_unequal() || type().bits < 32 || (!moves_up && !type().is_signed)) {
        beyond = moves_up ? values_.plus(first, covered) : values_.minus(first, covered);
      }
    } else if (is_unequal() && !is_unit) {
      return failure("its counter may step over its bound");
    }
    if (is_unequal()) {
      if (varies_by_iteration(test_.limit)) return unknown_bound(sources);
      demand_at_least(distance, 0);
    }
    for (const Stage& stage : test_.stages) {
      demand_fit(values_.plus(first, stage.offset), stage.type);
      const Value* furthest = values_.plus(beyond, stage.offset);
      moves_up ? demand_at_most(furthest, stage.type.most()) : demand_at_least(furthest, stage.type.least());
    }
    const bool is_uneven = bounds_.may_rise(distance) || step->sources.has(Sources::position);
    TripCount count =
        result(trips, moves_up, counter_.tests_last && counter_.changes_in_test ? beyond : last, sources, is_uneven);
    if (count.trips && !counter_.changes_in_test) {
      const ValueOp further = moves_up ? ValueOp::maximum : ValueOp::minimum;
      const Value* near = values_.make(further, {}, first, test_.limit);
      const Value* far = values_.make(further, {}, first, beyond);
      count.final_value =
          values_.between(moves_up ? near : far, moves_up ? far : near, type(), sources, under({}, *count.trips));
    }
    return count;
  }

  static bool is_written_negative(const Value* step) {
    return step->is_constant() ? step->number < 0 : step->op == ValueOp::subtract && step->type.bits == 0;
  }

  TripCount count_scaled(const Scaling& scaling) {
    const Value* start = counter_.start;
    const Sources sources = start->sources | test_.limit->sources | scaling.factor->sources;
    const bool ends_at_zero = is_unequal() && test_.limit->is_constant() && test_.limit->number == 0;
    const bool is_heading_for_bound = scaling.grows ? test_.relation == Test::Relation::below
                                                    : test_.relation == Test::Relation::above || ends_at_zero;
    if (!is_heading_for_bound || counter_.changes_in_test) return failure("its counter may never reach its bound");

    std::vector<IntegerType> types = scaling.types;
    for (const Stage& stage : test_.stages) {
      if (stage.offset != values_.constant(0)) return unknown_bound(sources);
      types.push_back(stage.type);
    }
    const Value* first = start;
    if (counter_.tests_last) {
      first = values_.make(scaling.grows ? ValueOp::multiply : ValueOp::divide, {}, start, scaling.factor);
    }
    const Value* last = values_.plus(test_.limit, values_.constant(scaling.grows ? -1 : 1));
    const auto large = bounds_.upper(scaling.grows ? last : first);
    const auto small = bounds_.lower(scaling.grows ? first : last);
    const auto factor = bounds_.exactly(scaling.factor);
    if (!large || !small || !factor) return unknown_bound(sources);
    if (terms_.most(*small) < 1) return failure("its counter may never reach its bound");

    if (scaling.grows || ends_at_zero || counter_.tests_last) demand_at_least(start, 0);
    for (const IntegerType& holder : types) {
      demand_fit(start, holder);
      if (!scaling.grows) continue;
      demand_fit(first, holder);
      demand_at_most(values_.make(ValueOp::multiply, {}, last, scaling.factor), holder.most());
    }
    const Term trips = terms_.make(TermKind::digits, terms_.make(TermKind::divide, *large, *small), *factor);
    return result(trips, scaling.grows, last, sources, sources.has(Sources::position));
  }

  TripCount result(Term trips, bool moves_up, const Value* last, Sources sources, bool is_uneven) {
    if (!is_known_) return unknown_bound(sources);
    trips = under(trips, demands_);
    if (terms_.is_hopeless(trips)) return failure("its counter may wrap around");
    const Value* start = counter_.start;
    if (counter_.tests_last) {
      trips = terms_.make(TermKind::add, trips, 1);
      last = values_.make(moves_up ? ValueOp::maximum : ValueOp::minimum, {}, start, last);
    }
    const Value* value = values_.between(moves_up ? start : last, moves_up ? last : start, type(),
                                         sources | Sources{Sources::counter}, under({}, trips));
    if (!is_uneven) sources.flags &= ~Sources::position;
    return {trips, "", value, sources};
  }

  const Test test_;
  const Counter& counter_;
  Values& values_;
  Bounds& bounds_;
  Terms& terms_;
  Term demands_;
  bool is_known_ = true;  ///< Whether every demand could be stated.
};

}  // namespace

bool tests(const Value* condition, const Value* counter, Values& values) {
  return test_of(condition, counter, values).has_value();
}

TripCount count_trips(const Value* condition, const Counter& counter, Values& values, Bounds& bounds, Terms& terms) {
  return TripCounter(*test_of(condition, counter.tested, values), counter, values, bounds, terms).count();
}

}  // namespace clslice
