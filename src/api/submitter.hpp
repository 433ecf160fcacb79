#pragma once

#include <vector>

#include "api/kernel_registry.hpp"
#include "clslice/launch.hpp"
#include "engine/runtime.hpp"

namespace clslice {

/// Checks and captures the launches of Dispatcher::submit.
class Submitter {
 public:
  explicit Submitter(Runtime& runtime) : runtime_(runtime) {}

  /// Throws Error.
  std::shared_ptr<JobState> submit(cl_command_queue queue, cl_kernel kernel, const Extent& offset, const Extent& global,
                                   const Extent& local, const std::vector<Argument>& arguments,
                                   const WaitList& wait_list, const Claim& claim);

 private:
  Runtime& runtime_;
  KernelRegistry kernels_;
};

}  // namespace clslice
