#pragma once

#include <vector>

#include "api/kernel_registry.hpp"
#include "clslice/launch.hpp"
#include "clslice/worker.hpp"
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

  /// Throws Error.
  std::shared_ptr<ResidentWorker> make_worker(cl_device_id device, cl_kernel kernel, const WorkerSpec& spec,
                                              const std::vector<Argument>& arguments);

  /// Once the runtime has closed. A worker's handle may outlive both.
  void close_workers();

 private:
  Runtime& runtime_;
  KernelRegistry kernels_;
  std::mutex workers_mutex_;
  std::vector<std::weak_ptr<ResidentWorker>> workers_;
};

}  // namespace clslice
