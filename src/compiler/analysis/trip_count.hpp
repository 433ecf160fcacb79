// Counts the iterations that one test of one counter allows.
#pragma once

#include <optional>

#include "compiler/analysis/bounds.hpp"

namespace clslice {

/// A variable that a loop changes in one place, which each iteration passes once.
struct Counter {
  const Value* start = nullptr;
  const Value* tested = nullptr;  ///< An unknown that stands for it where the loop's test begins.
  const Value* before = nullptr;  ///< An unknown that stands for it before the change.
  const Value* after = nullptr;   ///< What the change makes of `before`.
  bool changes_in_test = false;
  bool tests_last = false;  ///< It is a do loop's.
};

struct TripCount {
  std::optional<Term> trips;
  const char* why_not = "";            ///< If there are none.
  const Value* value = nullptr;        ///< Of the counter, at the top of an iteration that runs the body.
  Sources sources;                     ///< Of the count. It has a position only if later groups may count further.
  const Value* final_value = nullptr;  ///< Of the counter, once this test has ended the loop. It may be unset.
};

/// Whether `condition` compares the counter, perhaps converted and moved, with something.
bool tests(const Value* condition, const Value* counter, Values& values);

/// For a loop that ends when `condition`, which tests() the counter, is false.
TripCount count_trips(const Value* condition, const Counter& counter, Values& values, Bounds& bounds, Terms& terms);

}  // namespace clslice
