#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "clslice/error.hpp"
#include "engine/slice_queue.hpp"
#include "engine/work.hpp"
#include "program/program.hpp"
#include "slicing/cost_memory.hpp"
#include "slicing/loop_model.hpp"

namespace clslice {

class Device;

/// What is known about one kernel of one program on one device. Thread-safe.
class Kernel {
 public:
  enum class Warning { runs_whole, wave_exceeds_budget, outlasts_watchdog };

  /// `sample` is only queried. Throws Error.
  Kernel(Device& owner, std::shared_ptr<Program> its_program, cl_kernel sample);

  Device& device;
  const std::shared_ptr<Program> program;
  const std::shared_ptr<SliceQueue> queue;
  const std::string name;
  const cl_uint argument_count;
  const Count most_group_items;
  const Count preferred_multiple;
  const std::optional<Triple> required_local_size;

  /// Whether its groups may run in any order, so that each slice can sample the whole range.
  const bool takes_any_order;

  /// Does not block. Null never: a launch that must run whole gets a slicer that says why.
  std::shared_ptr<Slicer> slicer_for(const Geometry& launch) const;

  /// The model to start a launch with: one that has held for such launches, or a cold one.
  CostModel recall(const Signature& launch) const;
  void remember(const Signature& launch, const CostModel& model);

  /// The same for the stripes of a sampled launch. A trial is ended after its model has been remembered.
  Thinning::Trial begin_trial(const Signature& launch, Duration target);
  void fail_trial(const Signature& launch);
  void end_trial(const Signature& launch, const Thinning::Trial& trial);

  /// The same for a marked loop, of which only the last launch is kept.
  std::optional<LoopModel> recall_loop(const Signature& launch) const;
  void remember_loop(const Signature& launch, const LoopModel& model);

  /// What such a launch has been found to take, if it would not be cut and is not due to be timed again.
  std::optional<Duration> cost_as_one_slice(const Signature& launch, const Terms& terms, Time now);

  /// True the first time for each pair: a driver may compile then. The layout is that of `slicer`, or null for whole.
  bool is_first_run(const Slicer* slicer, const Triple& local_size);

  /// Why an enqueue of this kernel has failed, if it has: the driver says so, or its watchdog may have struck silently.
  std::optional<Error> judge(const Outcome& outcome);

  /// Gives the warning unless this kernel has had one of its kind.
  void warn_once(Warning kind, const std::string& text);

 private:
  mutable std::mutex mutex_;  // Guards the rest, and nothing is called under it.
  CostMemory costs_;
  std::optional<Time> trusted_until_;
  std::optional<std::pair<Signature, LoopModel>> last_loop_;
  std::set<std::pair<const Slicer*, Triple>> forms_run_;
  std::set<Warning> warnings_given_;
};

}  // namespace clslice
