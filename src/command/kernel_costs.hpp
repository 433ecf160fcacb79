#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>

#include "command/trust.hpp"
#include "program/slicer.hpp"
#include "scheduler/command.hpp"
#include "sizing/caution.hpp"
#include "sizing/cost_memory.hpp"
#include "sizing/loop_model.hpp"
#include "sizing/suspension_choice.hpp"

namespace clslice {

/// What a suspended launch has found out.
struct LoopCosts {
  /// Everything that decides the size of a slot in a suspending twin: its slicer, the items of a group, and the sizes
  /// of the arguments in local memory.
  using Form = std::tuple<const Slicer*, Count, std::vector<Count>>;

  Signature launch;
  Form form;
  LoopModel model;
  Count slot_bytes;
  double timed_item_work;  ///< Of the launch with which the model began, if its arguments bounded it.
};

/// What one kernel's launches have been found to cost. Thread-safe.
class KernelCosts {
 public:
  KernelCosts(Count compute_units, Count most_groups_per_unit)
      : compute_units_(compute_units), most_groups_per_unit_(most_groups_per_unit) {}

  CostModel cold_model() const { return {compute_units_, most_groups_per_unit_}; }

  /// The model that has been accurate for such launches, or an empty one.
  CostModel recall(const Signature& launch) const;
  void remember(const Signature& launch, const CostModel& model);

  /// The same for the stripes of a sampled launch. A trial is ended after its model has been remembered.
  Thinning::Trial begin_trial(const Signature& launch, Duration target);
  void fail_trial(const Signature& launch);
  void end_trial(const Signature& launch, const Thinning::Trial& trial);

  LoopModel cold_loop_model(Count group_items) const { return {compute_units_, most_groups_per_unit_, group_items}; }

  /// Of suspended launches, only the last is kept.
  std::optional<LoopCosts> last_loop() const;
  void remember_loop(LoopCosts costs);

  // As in SuspensionChoice. `longest` is LaunchShape's.
  bool wants_suspension(const SuspensionChoice::Launch& launch, std::optional<Duration> longest,
                        const Constraints& constraints) const;
  void count_launch(Time now);
  void note_suspended(Count slices, bool had_long_group, std::optional<Duration> operation);
  void note_wasteful_twin();
  void note_long_groups(const SuspensionChoice::Launch& launch, Duration group_time);

  /// Whether a launch that should take at most `longest` needs no slicing, although no similar launch has been timed.
  bool is_plainly_small(const Signature& launch, std::optional<Duration> longest, const Limits& limits) const;

  /// A launch that seemed plainly small was not, so this device is slower than the bounds assume.
  void distrust_bounds() { has_sound_bounds_ = false; }

  /// What such a launch should take, if it would not be cut and is not due to be timed. `longest` is LaunchShape's.
  std::optional<Duration> cost_as_one_slice(const Signature& launch, std::optional<Duration> longest,
                                            const Constraints& constraints, Time now);

  // As in Caution, which applies to the launches that may jump.
  bool is_cautious() const;
  bool is_cautious_for_good() const;
  void note_jump(Duration time, bool is_certain);
  void note_cautious_launch(Duration time, Duration expected, Duration budget);

  /// True the first time for each variant of the code, when a driver may compile it. `slicer` is null for the kernel
  /// run whole. PoCL has one variant for a zero offset and one for all others.
  bool is_first_run(const Slicer* slicer, const Triple& local_size, bool has_offset = false);

 private:
  const Count compute_units_;
  const Count most_groups_per_unit_;
  std::atomic<bool> has_sound_bounds_{true};

  mutable std::mutex mutex_;  // A leaf, which guards the rest.
  CostMemory memory_;
  Trust trust_;
  Caution caution_;
  Duration untimed_{};  // The sum of the bounds of the plainly small launches since the last one that was timed.
  std::optional<LoopCosts> last_loop_;
  SuspensionChoice suspension_;
  std::set<std::tuple<const Slicer*, Triple, bool>> forms_run_;
};

}  // namespace clslice
