#include "clslice/dispatcher.hpp"

#include "api/submitter.hpp"

namespace clslice {

class Dispatcher::Impl {
 public:
  explicit Impl(const Options& options) : runtime(options, {}) {}

  Runtime runtime;
  Submitter submitter{runtime};
};

Dispatcher::Dispatcher(const Options& options) : impl_(std::make_unique<Impl>(options)) {}

// Closed while still whole, since callbacks may submit until the last job ends.
Dispatcher::~Dispatcher() { impl_->runtime.close(); }

Job Dispatcher::submit(Borrowed<cl_command_queue> queue, Borrowed<cl_kernel> kernel, const Extent& offset,
                       const Extent& global, const Extent& local, const std::vector<Argument>& arguments,
                       const WaitList& wait_list) {
  return Job(impl_->submitter.submit(queue.get(), kernel.get(), offset, global, local, arguments, wait_list));
}

void Dispatcher::set_budget(Duration budget) {
  Options changes;
  changes.budget = budget;
  impl_->runtime.reconfigure(changes);
}

void Dispatcher::set_share(double share) {
  Options changes;
  changes.share = share;
  impl_->runtime.reconfigure(changes);
}

Duration Dispatcher::budget(Borrowed<cl_device_id> device) const {
  if (device.get() == nullptr) throw Error(Error::Kind::bad_input, "the device is empty", CL_INVALID_DEVICE);
  return impl_->runtime.device(device.get()).engine.terms().budget;
}

}  // namespace clslice
