#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "command/trust.hpp"
#include "program/slicer.hpp"
#include "scheduler/command.hpp"
#include "sizing/cost_memory.hpp"
#include "sizing/loop_model.hpp"

namespace clslice {

/// What one kernel's launches have been found to cost. Thread-safe.
class KernelCosts {
 public:
  KernelCosts(Count compute_units, Count most_groups_per_unit)
      : compute_units_(compute_units), most_groups_per_unit_(most_groups_per_unit) {}

  CostModel cold_model() const { return {compute_units_, most_groups_per_unit_}; }

  /// The model to start a launch with: one that has held for such launches, or a cold one.
  CostModel recall(const Signature& launch) const;
  void remember(const Signature& launch, const CostModel& model);

  /// The same for the stripes of a sampled launch. A trial is ended after its model has been remembered.
  Thinning::Trial begin_trial(const Signature& launch, Duration target);
  void fail_trial(const Signature& launch);
  void end_trial(const Signature& launch, const Thinning::Trial& trial);

  /// The same for a marked loop, of which only the last launch is kept.
  LoopModel recall_loop(const Signature& launch, Count group_items) const;
  void remember_loop(const Signature& launch, const LoopModel& model);

  /// What such a launch has been found to take, if it would not be cut and is not due to be timed again.
  std::optional<Duration> cost_as_one_slice(const Signature& launch, const Constraints& constraints, Time now);

  /// True the first time for each pair: a driver may compile then. `slicer` is null for the kernel run whole.
  bool is_first_run(const Slicer* slicer, const Triple& local_size);

 private:
  const Count compute_units_;
  const Count most_groups_per_unit_;

  mutable std::mutex mutex_;  // A leaf, which guards the rest.
  CostMemory memory_;
  Trust trust_;
  std::optional<std::pair<Signature, LoopModel>> last_loop_;
  std::set<std::pair<const Slicer*, Triple>> forms_run_;
};

}  // namespace clslice
