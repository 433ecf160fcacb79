#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "clslice/export.hpp"
#include "clslice/job.hpp"
#include "clslice/launch.hpp"
#include "clslice/location.hpp"
#include "clslice/options.hpp"
#include "clslice/worker.hpp"

namespace clslice {

enum class Threading {
  own_threads,
  none,  ///< The program calls Dispatcher::schedule from its loop. Twins are then built inside submit.
};

/// Runs launches as short slices. All its jobs on one device share one budget, whatever their queue or context, so a
/// program should have only one dispatcher. Every member is thread-safe, and throws Error in a forked child.
class CLSLICE_API Dispatcher {
 public:
  /// Throws Error if an option or a CLSLICE_* variable is bad.
  explicit Dispatcher(const Options& options = {}, Threading threading = Threading::own_threads);

  /// Waits for its jobs, and cancels those that are paused. If a slice never returns, the jobs on its device fail after
  /// some seconds, and their resources are never released; see docs/reference/runaway.md. If it is called from one of
  /// its own callbacks it returns at once, and the jobs are waited for after the callback, or at the latest at exit.
  ~Dispatcher();

  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  /// Takes the place of enqueueNDRangeKernel: the launch keeps its order in `queue`, and the call does not wait for it.
  /// OpenCL cannot read back what setArg stored, so `arguments` lists them all; `kernel` itself is left untouched.
  /// Anything passed here may be changed or released at once. Throws Error if the launch cannot run.
  Job submit(Borrowed<cl_command_queue> queue, Borrowed<cl_kernel> kernel, const Extent& offset, const Extent& global,
             const Extent& local, const std::vector<Argument>& arguments, const WaitList& wait_list = {},
             const Urgency& urgency = {});

  /// Takes the place of every read, write and copy of a buffer or an image, and like submit() does not wait. `region`
  /// is in pixels if either side is an image, and otherwise is width in bytes, height and depth. The job counts blocks
  /// of the region in place of work-groups. Throws Error if the transfer cannot run.
  Job copy(Borrowed<cl_command_queue> queue, const Location& from, const Location& to, const Extent& region,
           const WaitList& wait_list = {}, const Urgency& urgency = {});

  /// The same for a fill. `pattern` is a plain value of up to 128 bytes, or for an image a colour such as a cl_float4.
  Job fill(Borrowed<cl_command_queue> queue, const Location& to, const Argument& pattern, const Extent& region,
           const WaitList& wait_list = {}, const Urgency& urgency = {});

  /// Creates a worker that runs `kernel` with one work-group for each task. The kernel's first parameter is the array
  /// of the tasks' records, indexed by get_group_id(0), and `arguments` are the other parameters. Throws Error.
  Worker worker(Borrowed<cl_device_id> device, Borrowed<cl_kernel> kernel, const WorkerSpec& spec,
                const std::vector<Argument>& arguments = {});

  /// Cancels every job that this dispatcher has in `queue` now, and returns at once. Later jobs run as usual.
  void cancel(Borrowed<cl_command_queue> queue);

  /// These apply from the next slice on. They throw Error if the value is out of range.
  void set_budget(Duration budget);
  void set_share(double share);
  void set_policy(Policy policy);

  /// The budget in force on `device`.
  Duration budget(Borrowed<cl_device_id> device) const;

  /// Calls `release` once in each period, on the dispatcher's thread, for as long as the Task is kept. The jobs that it
  /// submits have the task's priority and deadline, and less urgent slices on `device` are shortened to end before each
  /// call. It must not block. If it throws, the task ends with a warning. Throws Error.
  [[nodiscard]] Task every(Borrowed<cl_device_id> device, const TaskSpec& spec, std::function<void()> release);

  /// Whether the tasks on `device`, and `candidate` with them, are sure to meet their deadlines at their measured
  /// costs.
  Admission admission(Borrowed<cl_device_id> device, const std::optional<TaskSpec>& candidate = {}) const;

  /// Keeps `device` free for `frame_time` from the start of each frame. Throws Error.
  [[nodiscard]] Reservation reserve(Borrowed<cl_device_id> device, Duration period, Duration frame_time);

  /// Submits no more slices and releases no tasks until start(); jobs are kept. With threads, it waits for the slices
  /// on the device, and returns false if they have not ended within `timeout`.
  bool stop(Duration timeout = std::chrono::seconds(10));
  void start();

  /// With Threading::none: does what can be done without waiting for the device, and returns how soon to call again.
  /// Callbacks run inside it. Waiting for a job, and the destructor, call it too.
  Duration schedule();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace clslice
