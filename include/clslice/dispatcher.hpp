#pragma once

#include <memory>
#include <vector>

#include "clslice/export.hpp"
#include "clslice/job.hpp"
#include "clslice/launch.hpp"
#include "clslice/options.hpp"

namespace clslice {

/// Runs launches as short slices. All its jobs on one device share one budget, whatever their queue or context, so a
/// program wants one dispatcher. Every member is thread-safe.
class CLSLICE_API Dispatcher {
 public:
  /// Throws Error if an option or a CLSLICE_* variable is bad.
  explicit Dispatcher(const Options& options = {});

  /// Waits for its jobs. Those that are paused are cancelled.
  ~Dispatcher();

  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  /// Takes the place of enqueueNDRangeKernel: the launch keeps its order in `queue`, and the call does not wait for it.
  /// OpenCL cannot read back what setArg stored, so `arguments` lists them all; `kernel` itself is left untouched.
  /// Anything passed here may be changed or released at once. Throws Error if the launch cannot run.
  Job submit(Borrowed<cl_command_queue> queue, Borrowed<cl_kernel> kernel, const Extent& offset, const Extent& global,
             const Extent& local, const std::vector<Argument>& arguments, const WaitList& wait_list = {});

  /// These apply from the next slice on. They throw Error if the value is out of range.
  void set_budget(Duration budget);
  void set_share(double share);

  /// The budget in force on `device`.
  Duration budget(Borrowed<cl_device_id> device) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace clslice
