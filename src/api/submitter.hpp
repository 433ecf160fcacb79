#pragma once

#include <vector>

#include "api/recent_programs.hpp"
#include "api/submitted_jobs.hpp"
#include "clslice/launch.hpp"
#include "clslice/worker.hpp"
#include "command/task_work.hpp"
#include "intake/runtime.hpp"

namespace clslice {

/// Checks and captures the commands that a Dispatcher is given.
class Submitter {
 public:
  explicit Submitter(Runtime& runtime) : runtime_(runtime) {}

  /// Throws Error.
  std::shared_ptr<JobState> submit(cl_command_queue queue, cl_kernel kernel, const Extent& offset, const Extent& global,
                                   const Extent& local, const std::vector<Argument>& arguments,
                                   const WaitList& wait_list, const Rank& rank);

  /// Throws Error.
  std::shared_ptr<JobState> submit(cl_command_queue queue, const Transfer& transfer, const WaitList& wait_list,
                                   const Rank& rank);

  /// Throws Error.
  std::shared_ptr<ResidentWorker> make_worker(cl_device_id device, cl_kernel kernel, const WorkerSpec& spec,
                                              const std::vector<Argument>& arguments);

  /// Throws Error.
  void cancel(cl_command_queue queue);

  /// Once the runtime has closed. A worker's handle may outlive both.
  void close_workers();

 private:
  std::shared_ptr<JobState> hold(const QueueInfo& queue, std::unique_ptr<Request> request, const Geometry& geometry,
                                 EventList wait_list, const Rank& rank);

  Runtime& runtime_;
  RecentPrograms programs_;
  SubmittedJobs jobs_;
  std::mutex workers_mutex_;
  std::vector<std::weak_ptr<TaskWork>> workers_;
};

}  // namespace clslice
