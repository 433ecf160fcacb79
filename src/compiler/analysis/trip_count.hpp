// Counts the iterations that one test of one counter allows.
#pragma once

#include <optional>

#include "compiler/analysis/bounds.hpp"

namespace clslice {

/// A variable that a loop changes in exactly one place, which each iteration passes once.
struct Counter {
  const Value* start = nullptr;
  const Value* tested = nullptr;  ///< An unknown that stands for it where the loop's test begins.
  const Value* before = nullptr;  ///< An unknown that stands for it before the change.
  const Value* after = nullptr;   ///< Its value after the change, in terms of `before`.
  bool changes_in_test = false;
  bool tests_last = false;  ///< The loop is a do loop, which tests after its body.
};

struct TripCount {
  std::optional<Term> trips;
  const char* why_not = "";      ///< Why the trips could not be counted.
  const Value* value = nullptr;  ///< Of the counter, at the top of an iteration that runs the body.
  Sources sources;  ///< What the count depends on. This includes the position only if later groups may make more trips.
  const Value* final_value = nullptr;  ///< Of the counter, once this test has ended the loop. It may be unset.
};

/// Whether `condition` compares the counter, perhaps converted and offset, with something.
bool tests(const Value* condition, const Value* counter, Values& values);

/// For a loop that ends when `condition`, which tests() the counter, is false.
TripCount count_trips(const Value* condition, const Counter& counter, Values& values, Bounds& bounds, Terms& terms);

}  // namespace clslice
