#pragma once

#include <memory>

#include "command/kernel.hpp"
#include "command/pins.hpp"
#include "command/work.hpp"
#include "driver/arguments.hpp"

namespace clslice {

/// A launch as it was captured at enqueue, apart from its geometry.
struct Launch {
  std::shared_ptr<Kernel> kernel;

  /// A kernel object of the original program, whose arguments only the dispatch thread sets from now on.
  KernelHandle original;

  Arguments arguments;
  Pins pins;
  bool has_local_size = true;

  /// Set while the arguments have been checked only against what was known before the kernel's program had been read.
  std::optional<Checking> pending_check{};

  /// These throw Error. The second is for when the kernel has its traits.
  void begin_check(Checking checking);
  void finish_check();

  Request::Subject subject() const {
    return {Submission::Kind::launch, kernel->info.name, *kernel->queues, kernel->warnings};
  }
};

/// It becomes a RangeWork, a LoopWork, or a LoopWork that hands over to a RangeWork.
std::unique_ptr<Request> launch_request(Launch launch);

}  // namespace clslice
