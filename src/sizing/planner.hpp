// The one place that decides a slice's size. The models only learn and predict.
#pragma once

#include "sizing/cost_model.hpp"
#include "sizing/loop_model.hpp"
#include "sizing/thinning.hpp"
#include "slicing/loop_window.hpp"

namespace clslice {

/// The next slice of work that has `remaining` groups left.
SlicePlan plan_slice(const CostModel& model, Count remaining, const Limits& limits);

/// The same for a launch that may be sampled, and runs in the order of `sampling`.
SlicePlan plan_sampled_slice(const CostModel& model, Count remaining, const Limits& limits,
                             const Thinning::Trial& trial, Sampling sampling);

/// How many positions the next slice of a marked loop should cover, from the first of `window`.
Count plan_loop_span(const LoopModel& model, const LoopWindow& window, const Limits& limits);

/// The number of iterations for a slice with these unfinished groups.
Count plan_iterations(const LoopModel& model, const LoopSlice& slice, const Limits& limits);

}  // namespace clslice
