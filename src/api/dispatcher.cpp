#include "clslice/dispatcher.hpp"

#include "api/submitter.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "report/status_observer.hpp"

namespace clslice {
namespace {

// Longer than any program runs, and short enough for the clock.
constexpr Duration longest_time = std::chrono::hours(24 * 3650);

Runtime::Environment environment_for(Threading threading) {
  Runtime::Environment environment;
  environment.has_threads = threading == Threading::own_threads;
  const auto status = std::make_shared<StatusObserver>();
  environment.observers = {status};
  environment.controls = [status] { return status->controls(); };
  return environment;
}

Claim claim_of(const Urgency& urgency) {
  if (!urgency.deadline) return {urgency.priority};
  if (!(urgency.deadline->count() >= 0))
    throw bad_input("a deadline of {} is negative; it counts from the submit", to_text(*urgency.deadline));
  return {urgency.priority, std::chrono::steady_clock::now() + std::min(*urgency.deadline, longest_time)};
}

}  // namespace

class Dispatcher::Impl {
 public:
  Impl(const Options& options, Threading threading) : runtime(options, environment_for(threading)) {}

  Impl& usable() {
    process.check();
    return *this;
  }

  Engine& engine(Borrowed<cl_device_id> device) {
    if (device.get() == nullptr) throw bad_input(CL_INVALID_DEVICE, "the device is empty");
    return usable().runtime.device(device.get()).engine;
  }

  const Process process;
  Runtime runtime;
  Submitter submitter{runtime};
};

Dispatcher::Dispatcher(const Options& options, Threading threading)
    : impl_(std::make_unique<Impl>(options, threading)) {}

// Closed while still whole, since callbacks may submit until the last job ends.
Dispatcher::~Dispatcher() {
  if (!impl_->process.is_this_one()) {
    abandon(std::move(impl_));
    return;
  }
  impl_->runtime.close();
  impl_->submitter.close_workers();
  if (impl_->runtime.is_abandoned()) abandon(std::move(impl_));
}

Job Dispatcher::submit(Borrowed<cl_command_queue> queue, Borrowed<cl_kernel> kernel, const Extent& offset,
                       const Extent& global, const Extent& local, const std::vector<Argument>& arguments,
                       const WaitList& wait_list, const Urgency& urgency) {
  return Job(impl_->usable().submitter.submit(queue.get(), kernel.get(), offset, global, local, arguments, wait_list,
                                              claim_of(urgency)));
}

Worker Dispatcher::worker(Borrowed<cl_device_id> device, Borrowed<cl_kernel> kernel, const WorkerSpec& spec,
                          const std::vector<Argument>& arguments) {
  return Worker(impl_->usable().submitter.make_worker(device.get(), kernel.get(), spec, arguments));
}

void Dispatcher::set_budget(Duration budget) {
  Options changes;
  changes.budget = budget;
  impl_->usable().runtime.reconfigure(changes);
}

void Dispatcher::set_share(double share) {
  Options changes;
  changes.share = share;
  impl_->usable().runtime.reconfigure(changes);
}

void Dispatcher::set_policy(Policy policy) {
  Options changes;
  changes.policy = policy;
  impl_->usable().runtime.reconfigure(changes);
}

Duration Dispatcher::budget(Borrowed<cl_device_id> device) const { return impl_->engine(device).terms().budget; }

Task Dispatcher::every(Borrowed<cl_device_id> device, const TaskSpec& spec, std::function<void()> release) {
  return Task(impl_->engine(device).calendar.add_task(spec, std::move(release)));
}

Admission Dispatcher::admission(Borrowed<cl_device_id> device, const std::optional<TaskSpec>& candidate) const {
  return impl_->engine(device).admission(candidate);
}

Reservation Dispatcher::reserve(Borrowed<cl_device_id> device, Duration period, Duration frame_time) {
  return Reservation(impl_->engine(device).calendar.reserve(period, frame_time));
}

bool Dispatcher::stop(Duration timeout) { return impl_->usable().runtime.stop(std::min(timeout, longest_time)); }

void Dispatcher::start() { impl_->usable().runtime.start(); }

Duration Dispatcher::schedule() {
  Runtime& runtime = impl_->usable().runtime;
  if (!runtime.is_threadless())
    throw bad_input("this dispatcher has its own thread; to call schedule, make it with Threading::none");
  // With nothing to do it asks for a call now and then all the same, since another thread may submit.
  constexpr Duration idle_pause{10};
  const Time next = runtime.schedule();
  return std::clamp<Duration>(next - std::chrono::steady_clock::now(), {}, idle_pause);
}

}  // namespace clslice
