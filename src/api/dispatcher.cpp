#include "clslice/dispatcher.hpp"

#include "api/late_closing.hpp"
#include "api/locations.hpp"
#include "api/submitter.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "report/status_observer.hpp"

namespace clslice {
namespace {

// Longer than any program runs, and short enough for the clock.
constexpr Duration longest_time = std::chrono::hours(24 * 3650);

Runtime::Environment environment_for(Threading threading, const std::shared_ptr<StatusObserver>& status) {
  Runtime::Environment environment;
  environment.has_threads = threading == Threading::own_threads;
  environment.observers = {status};
  environment.controls = [status] { return status->controls(); };
  return environment;
}

Rank rank_of(const Urgency& urgency) {
  if (!urgency.deadline) return {urgency.priority};
  if (!(urgency.deadline->count() >= 0))
    throw bad_input("a deadline of {} is negative; it counts from the submit", to_text(*urgency.deadline));
  return {urgency.priority, std::chrono::steady_clock::now() + std::min(*urgency.deadline, longest_time)};
}

}  // namespace

class Dispatcher::Impl {
 public:
  Impl(const Options& options, Threading threading) : runtime(options, environment_for(threading, status)) {}

  Impl& usable() {
    process.check();
    return *this;
  }

  Scheduler& scheduler(Borrowed<cl_device_id> device) {
    if (device.get() == nullptr) throw bad_input(CL_INVALID_DEVICE, "the device is empty");
    return usable().runtime.device(device.get()).scheduler;
  }

  /// Returns whether it may then be destroyed.
  bool close() {
    runtime.close();
    submitter.close_workers();
    warn_of_unmatched_names();
    return !runtime.is_abandoned();
  }

  void warn_of_unmatched_names() noexcept {
    try {
      const Options options = runtime.options();
      if (!options.on_warning) return;
      for (const std::string& warning : status->unmatched_names(options)) options.on_warning(warning);
    } catch (...) {
      // There is no caller to give it to.
    }
  }

  const Process process;
  const std::shared_ptr<StatusObserver> status = std::make_shared<StatusObserver>();
  Runtime runtime;
  Submitter submitter{runtime};
};

Dispatcher::Dispatcher(const Options& options, Threading threading)
    : impl_(std::make_unique<Impl>(options, threading)) {}

Dispatcher::~Dispatcher() {
  if (!impl_->process.is_this_one()) {
    abandon(std::move(impl_));
    return;
  }
  if (!impl_->runtime.is_stepping()) {
    // Close it before any member is destroyed, since callbacks may submit until the last job ends.
    if (!impl_->close()) abandon(std::move(impl_));
    return;
  }

  // A callback has dropped the last reference, so the closing has to wait for the end of the step.
  Impl* const impl = impl_.release();
  const auto finish = [impl] {
    if (impl->close()) delete impl;
  };
  if (impl->runtime.is_threadless()) {
    impl->runtime.after_step(finish);
    return;
  }
  try {
    // The dispatch thread cannot join itself, so another thread closes the dispatcher. That thread joins this one, and
    // so really starts after this step.
    GuestThread("clslice-close", [finish, closing = std::make_shared<LateClosing>()] { finish(); }).detach();
  } catch (const std::exception&) {
    // Its jobs still run, and what it holds is never released.
  }
}

Job Dispatcher::submit(Borrowed<cl_command_queue> queue, Borrowed<cl_kernel> kernel, const Extent& offset,
                       const Extent& global, const Extent& local, const std::vector<Argument>& arguments,
                       const WaitList& wait_list, const Urgency& urgency) {
  return Job(impl_->usable().submitter.submit(queue.get(), kernel.get(), offset, global, local, arguments, wait_list,
                                              rank_of(urgency)));
}

Job Dispatcher::copy(Borrowed<cl_command_queue> queue, const Location& from, const Location& to, const Extent& region,
                     const WaitList& wait_list, const Urgency& urgency) {
  Submitter& submitter = impl_->usable().submitter;
  return Job(submitter.submit(queue.get(), copy_between(from, to, region), wait_list, rank_of(urgency)));
}

Job Dispatcher::fill(Borrowed<cl_command_queue> queue, const Location& to, const Argument& pattern,
                     const Extent& region, const WaitList& wait_list, const Urgency& urgency) {
  Submitter& submitter = impl_->usable().submitter;
  return Job(submitter.submit(queue.get(), fill_of(to, pattern, region), wait_list, rank_of(urgency)));
}

Worker Dispatcher::worker(Borrowed<cl_device_id> device, Borrowed<cl_kernel> kernel, const WorkerSpec& spec,
                          const std::vector<Argument>& arguments) {
  return Worker(impl_->usable().submitter.make_worker(device.get(), kernel.get(), spec, arguments));
}

void Dispatcher::cancel(Borrowed<cl_command_queue> queue) { impl_->usable().submitter.cancel(queue.get()); }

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

Duration Dispatcher::budget(Borrowed<cl_device_id> device) const {
  return impl_->scheduler(device).constraints().budget;
}

Task Dispatcher::every(Borrowed<cl_device_id> device, const TaskSpec& spec, std::function<void()> release) {
  return Task(impl_->scheduler(device).calendar.add_task(spec, std::move(release)));
}

Admission Dispatcher::admission(Borrowed<cl_device_id> device, const std::optional<TaskSpec>& candidate) const {
  return impl_->scheduler(device).admission(candidate);
}

Reservation Dispatcher::reserve(Borrowed<cl_device_id> device, Duration period, Duration frame_time) {
  return Reservation(impl_->scheduler(device).calendar.reserve(period, frame_time));
}

bool Dispatcher::stop(Duration timeout) { return impl_->usable().runtime.stop(std::min(timeout, longest_time)); }

void Dispatcher::start() { impl_->usable().runtime.start(); }

Duration Dispatcher::schedule() {
  Runtime& runtime = impl_->usable().runtime;
  if (!runtime.is_threadless())
    throw bad_input("this dispatcher has its own thread; to call schedule, make it with Threading::none");
  // Even with nothing to do it asks to be called now and then, since another thread may submit.
  constexpr Duration idle_pause{10};
  const Time next = runtime.schedule();
  return std::clamp<Duration>(next - std::chrono::steady_clock::now(), {}, idle_pause);
}

}  // namespace clslice
