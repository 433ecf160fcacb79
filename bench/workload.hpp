#pragma once

#include "bench/launcher.hpp"

namespace clslice::bench {

/// Work that can be measured whole and sliced.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Enqueues enough to make the driver and clslice compile all that enqueue() needs, and no more: it may run whole.
  /// It has more work-groups than compute units, and scalar arguments of its own, so it teaches the dispatcher nothing
  /// about the real launch. Work that only the layer runs may simply run once.
  virtual void warm_up(Launcher& launcher) const = 0;

  /// Enqueues one iteration.
  virtual void enqueue(Launcher& launcher) const = 0;

  /// Given the same initial contents, it has the same bits after every run.
  virtual const cl::Buffer& output() const = 0;

  /// A buffer that the output passes through, if there is one. What an earlier run left there could hide a fault.
  virtual cl::Buffer scratch() const { return {}; }
};

/// How one timed run uses a workload.
struct RunShape {
  Route route = Route::library;  ///< If it is sliced.
  std::uint64_t iterations = 1;
  bool waits_after_each = false;
};

}  // namespace clslice::bench
