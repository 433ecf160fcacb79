#pragma once

#include <optional>

#include "driver/staging.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// The buffers of a suspended launch: its report, copies of the report on the host, and its slots (see cl/resuming.cl).
/// They take longer to create than a short launch takes to run, so the next launch may reuse them. For the dispatch
/// thread only.
class LoopMemory {
 public:
  /// Of slices whose reports have not been collected.
  static constexpr std::size_t most_reports = 2;

  LoopMemory(cl_context context, Count slots);

  bool has_report_for(Count slots) const { return bytes_for(slots) <= report_bytes_; }

  /// Called before a launch's first slice, with that slice's queue.
  void clear_report(const QueueHandle& queue);

  /// Enqueues and flushes a read of the report, as it stands after the launch's `slice`th slice.
  EventHandle read_report(const QueueHandle& queue, std::size_t slice, Count slots) const;
  const cl_uint* report_after(std::size_t slice) const;

  void reserve_slots(Count bytes);

  cl_mem report() const { return report_.get(); }

  /// Until slots are reserved, a buffer that the kernel does not touch.
  cl_mem slots() const { return slots_ ? slots_.get() : report(); }

 private:
  static std::size_t bytes_for(Count slots) { return static_cast<std::size_t>(1 + slots) * sizeof(cl_uint); }

  cl_context context_;
  const std::size_t report_bytes_;
  const MemoryHandle report_;
  std::optional<Staging> copies_;
  MemoryHandle slots_;
  Count slots_bytes_ = 0;
};

}  // namespace clslice
