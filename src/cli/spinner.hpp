#pragma once

#include <vector>

#include "driver/commands.hpp"
#include "driver/device_info.hpp"
#include "probe/probe.hpp"

namespace clslice::cli {

/// A kernel of adjustable length, with a context and a queue of its own, for measuring a device.
/// Its members throw Error.
class Spinner {
 public:
  struct Timing {
    Duration host;  ///< From the enqueue until a spinning host saw the end.
    std::optional<Duration> device;
  };

  /// Lengthens a work-group until it takes about `group_time`. It starts with almost no work, and no launch has more
  /// than twice the work of one that was measured to be shorter than `group_time`, so it cannot trigger a watchdog.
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

/// A pause for wait_for that leaves the processor to others, and is short beside what is timed.
inline constexpr Duration gentle_poll{0.05};

/// It stands in for frames where there are none.
class EmptyKernelProbe final : public Probe {
 public:
  explicit EmptyKernelProbe(const Spinner& spinner) : spinner_(spinner), queue_(spinner.make_queue(0)) {}

  void draw_frame() override { wait_for(spinner_.start(1, 0, queue_.get()), gentle_poll); }
  std::string description() const override { return "another queue's kernel"; }

 private:
  const Spinner& spinner_;
  QueueHandle queue_;
};

struct ClockVerdict {
  bool is_sane;
  std::string finding;
};

/// Whether the device's profiling timestamps can time slices.
ClockVerdict test_clock(const Spinner& spinner);

}  // namespace clslice::cli
