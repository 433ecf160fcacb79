#pragma once

#include <deque>
#include <memory>

#include "driver/arguments.hpp"
#include "driver/staging.hpp"
#include "engine/job_state.hpp"
#include "engine/kernel.hpp"
#include "slicing/loop_model.hpp"
#include "slicing/loop_window.hpp"

namespace clslice {

/// The slices of a launch whose kernel has a marked loop: the host's side of cl/resuming.cl. Each slice is followed by
/// a read of its report, which says what has finished. For the dispatch thread only. Its members throw Error.
class Resumption {
 public:
  /// The most memory that a launch keeps state in, unless one group needs more.
  static constexpr Count most_state_bytes = Count{64} << 20U;

  /// Null if `code`, which is the slicer's form of `kernel`, has no marks.
  static std::unique_ptr<Resumption> of(Kernel& kernel, const Slicer& slicer, cl_kernel code, JobState& job,
                                        const Signature& signature);

  Resumption(Kernel& kernel, const Slicer& slicer, cl_kernel code, JobState& job, const Signature& signature);

  /// Takes in the reports that have arrived.
  void collect(const Terms& terms);

  Count finished_groups() const { return window_.first(); }

  /// Whether a slice has been submitted and its report not yet taken in.
  bool is_busy() const { return !passes_.empty(); }

  /// The read of a report whose slice has ended, or null.
  cl_event awaited_event() const;

  bool can_submit() const;
  Duration next_turn_time(const Terms& terms) const;

  /// Empty if the job has just been paused or cancelled, or `refusal` is set: the driver takes no slice of the twin.
  /// A failure after the slice was enqueued is thrown by the next collect(), so that the slice is still waited for.
  std::optional<Turn> submit(const Arguments& arguments, const Terms& terms, cl_int& refusal);

  Duration expected_time(const Turn& turn) const;

  /// For each slice that has ended well, in order. Returns whether it had to exceed the budget.
  bool finish_turn(const Outcome& outcome, const Terms& terms);

 private:
  struct Pass {
    Count first;
    LoopSlice slice;
    Duration expected;
    cl_event event;  // Only compared.
    std::size_t report_at;
    EventHandle read{};
    std::optional<Outcome> outcome{};
  };

  std::pair<Geometry, LoopSlice> plan(const Terms& terms) const;
  void set_arguments(const Arguments& arguments, const Pass& pass) const;
  void take_report(const Pass& pass, const Terms& terms);
  Count slot_count() const;
  void make_slots(Count bytes_needed);
  std::size_t report_bytes() const;

  Kernel& kernel_;
  const Slicer& slicer_;
  cl_kernel code_;
  JobState& job_;
  const Signature signature_;
  const Count group_items_;
  LoopModel model_;
  LoopWindow window_;

  // One queue throughout, since each slice needs the state that the one before it left.
  const QueueHandle queue_;
  const MemoryHandle report_;
  const Staging reports_;
  MemoryHandle slots_;  // Null until a group has said how much it keeps.
  Count slot_bytes_ = 0;

  std::deque<Pass> passes_;
  Count claimed_ = 0;  // Of the job's groups.
  std::size_t submitted_passes_ = 0;
  bool may_be_compiling_;
  std::optional<Error> error_;
};

}  // namespace clslice
