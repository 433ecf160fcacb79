#pragma once

#include <vector>

#include "driver/commands.hpp"
#include "driver/device_info.hpp"

namespace clslice::cli {

/// A kernel of adjustable length, with a context and a queue of its own, for measuring a device.
/// Its members throw Error.
class Spinner {
 public:
  struct Timing {
    Duration host;  ///< From the enqueue until a spinning host saw the end.
    std::optional<Duration> device;
  };

  /// Lengthens a work-group until it takes about `group_time`. It starts from next to nothing, and no launch has more
  /// than twice the work of one that was seen to be shorter than that, so no watchdog is at risk.
  Spinner(const DeviceInfo& device, Duration group_time);

  QueueHandle make_queue(cl_command_queue_properties properties) const;

  /// Enqueues and flushes.
  EventHandle start(Count groups, cl_uint its_rounds, cl_command_queue on = nullptr) const;

  /// Runs that many empty kernels with one flush, and waits for them.
  void run_stream(Count kernels) const;

  Timing time(Count groups, cl_uint its_rounds) const;

  /// The shortest of a few runs, which is the one that others disturbed least.
  Duration best_time(Count groups, cl_uint its_rounds) const;

  cl_device_id device_id;
  ContextHandle context;
  QueueHandle queue;
  KernelHandle kernel;  ///< spin(rounds, sink). It is safe to slice by offset.
  MemoryHandle sink;
  Count group_size = 1;
  cl_uint rounds = 1;
  Duration empty_launch{};
};

/// Polls until the event has ended, with `pause` between looks. Throws Error if its command failed.
void wait_for(const EventHandle& event, Duration pause = {});

struct ClockVerdict {
  bool is_sane;
  std::string finding;
};

/// Whether the device's profiling timestamps can time slices.
ClockVerdict test_clock(const Spinner& spinner);

}  // namespace clslice::cli
