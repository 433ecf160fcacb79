#include "intake/runtime.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "core/shared_entry.hpp"
#include "core/variables.hpp"
#include "platform/rules.hpp"
#include "scheduler/overrun_watch.hpp"

namespace clslice {
namespace {

/// What the variables give, and then the program's rule. `options` is checked, and its callback is warned.
Options inherited_options(const Options& options) {
  check_ranges(options);
  const auto warn = [&](const std::string& text) {
    if (options.on_warning) options.on_warning(text);
  };
  for (const UnknownVariable& variable : unknown_variables(environ)) warn(variable.warning);
  Options given = options_from_variables(secure_getenv);
  try {
    return with_fallback(given, own_rule().options);
  } catch (const Error& error) {
    warn(std::string(error.what()) + ". No rule applies until that is corrected");
    return given;
  }
}

class SliceCallback final : public Observer {
 public:
  explicit SliceCallback(std::function<void(const Slice&)> callback) : callback_(std::move(callback)) {}

  void completed(const DeviceInfo& /*device*/, const Submission& submission, const Outcome& outcome) override {
    callback_({submission.name, submission.slice.groups,
               std::chrono::time_point_cast<std::chrono::steady_clock::duration>(outcome.end), outcome.time});
  }

 private:
  std::function<void(const Slice&)> callback_;
};

}  // namespace

Runtime::Runtime(const Options& options, Environment environment)
    : environment_(std::move(environment)),
      inherited_(inherited_options(options)),
      options_(with_fallback(options, inherited_)),
      named_profile_(options_.profile ? std::optional(named_profile(*options_.profile)) : std::nullopt),
      cache_(options_.cache) {
  if (options.on_warning) environment_.observers.push_back(overrun_warner(options.on_warning));
  if (options.on_slice) environment_.observers.push_back(std::make_shared<SliceCallback>(options.on_slice));
}

Runtime::~Runtime() {
  close();
  hold_helpers(true);
}

void Runtime::hold_helpers(bool is_held) {
  for (Device* device : devices()) device->toolchain.stop_reads(is_held);
  for (TaskThread* thread : {&build_thread_, &read_thread_, &watch_thread_}) thread->set_held(is_held);
}

void Runtime::wake_watch() {
  if (!environment_.has_threads) return wakeup_->ring();
  watch_thread_.post([this] { poll_watch(0); });
}

// It keeps polling for a while with nothing to watch, so that a program that waits for each launch need not wake it
// each time.
void Runtime::poll_watch(unsigned idle_polls) {
  constexpr unsigned most_idle_polls = 25;
  std::this_thread::sleep_for(DirectWatch::period);
  idle_polls = watch_.poll(std::chrono::steady_clock::now()) ? 0 : idle_polls + 1;
  if (idle_polls < most_idle_polls || !watch_.try_rest())
    watch_thread_.post([this, idle_polls] { poll_watch(idle_polls); });
}

Options Runtime::options() {
  const std::lock_guard lock(mutex_);
  return options_;
}

void Runtime::set_mode(Scheduler::Mode mode) {
  {
    const std::lock_guard lock(quiet_mutex_);
    if (mode_ != Scheduler::Mode::closing) mode_ = mode;
    is_quiet_ = false;
  }
  became_quiet_.notify_all();
  wakeup_->ring();
}

bool Runtime::stop(Duration timeout) {
  set_mode(Scheduler::Mode::stopped);
  {
    const std::lock_guard lock(mutex_);
    if (!dispatch_thread_.joinable() || dispatch_thread_.is_current()) return true;
  }
  std::unique_lock lock(quiet_mutex_);
  return became_quiet_.wait_for(lock, timeout, [&] { return is_quiet_ || mode_ != Scheduler::Mode::stopped; });
}

void Runtime::start() { set_mode(Scheduler::Mode::running); }

void Runtime::close() {
  set_mode(Scheduler::Mode::closing);
  dispatch_thread_.join();
  if (is_threadless()) dispatch();
}

bool Runtime::is_abandoned() {
  const std::vector<Device*> all = devices();
  return std::any_of(all.begin(), all.end(), [](const Device* device) { return device->scheduler.is_abandoned(); });
}

Device& Runtime::device(cl_device_id id) {
  std::unique_lock lock(mutex_);
  for (Device& device : devices_) {
    if (device.setup.info.id == id) return device;
  }

  const auto post_to = [this, id](TaskThread& thread) {
    return [this, id, &thread](std::function<void()> task) {
      if (!environment_.has_threads) return run_build(id, task);
      thread.post([this, id, task = std::move(task)] {
        run_build(id, task);
        wakeup_->ring();
      });
    };
  };
  const Toolchain::Services toolchain{cache_, post_to(build_thread_), post_to(read_thread_), environment_.self_test,
                                      environment_.read};
  DeviceInfo info = describe_device(id);
  Profile profile = named_profile_ ? *named_profile_ : environment_.choose_profile(info);
  if (environment_.has_threads && !dispatch_thread_.joinable()) {
    dispatch_thread_ = GuestThread("clslice", [this] { dispatch(); });
  }
  const Arbiter::Surroundings surroundings{environment_.is_real_time, environment_.has_threads, environment_.controls};
  Device& added = devices_.emplace_back(
      DeviceSetup{std::move(info), std::move(profile), options_, environment_.observers, environment_.is_real_time},
      Device::Services{toolchain, wakeup_, watch_, environment_.gate_test, surroundings});
  if (is_threadless()) {
    // Another thread may be stepping too, and may consume the wake-up that this one is waiting for.
    added.scheduler.link()->drive = [this, wakeup = wakeup_, poll = added.setup.profile.poll](Time deadline) {
      const Time next = schedule();  // This runtime may be gone afterwards.
      wakeup->sleep_until(std::min<Time>({next, deadline, std::chrono::steady_clock::now() + poll}));
    };
  }
  lock.unlock();  // Whoever is warned may call back in.
  for (const std::string& warning : added.setup.profile.warnings) added.setup.warn(warning);
  added.check_budget();
  return added;
}

void Runtime::run_build(cl_device_id id, const std::function<void()>& task) {
  const Time start = std::chrono::steady_clock::now();
  task();
  const Duration time = std::chrono::steady_clock::now() - start;
  const std::lock_guard lock(mutex_);
  for (const Device& device : devices_) {
    if (device.setup.info.id == id) device.setup.tell(&Observer::built, time);
  }
}

void Runtime::reconfigure(const Options& changes) {
  check_ranges(changes);
  reconfigure([&](Options& options) {
    if (changes.budget) options.budget = changes.budget;
    if (changes.share) options.share = changes.share;
    if (changes.policy) options.policy = changes.policy;
    if (changes.cascade) options.cascade = changes.cascade;
  });
}

void Runtime::reconfigure(const std::function<void(Options&)>& change) {
  std::unique_lock lock(mutex_);
  change(options_);
  options_ = with_fallback(options_, inherited_);
  cascades_ = options_.cascade.value_or(false);
  for (Device& device : devices_) device.reconfigure(options_);
  lock.unlock();
  for (Device* device : devices()) device->check_budget();
}

std::shared_ptr<ProgramQueue> Runtime::unwatched_queue(const QueueInfo& queue) {
  Device& its_device = device(queue.device);
  const std::lock_guard lock(mutex_);
  return shared_entry(unwatched_queues_, queue.id, [&] {
    auto made = std::make_shared<ProgramQueue>(its_device, queue);
    made->expect_unseen_commands();
    return made;
  });
}

std::vector<Device*> Runtime::devices() {
  const std::lock_guard lock(mutex_);
  std::vector<Device*> all;
  for (Device& device : devices_) all.push_back(&device);
  return all;
}

Time Runtime::step(Time now) {
  const Scheduler::Mode mode = mode_;
  Time next = never;
  bool is_quiet = mode == Scheduler::Mode::stopped;
  for (Device* device : devices()) {
    next = std::min(next, device->scheduler.step(now, mode));
    is_quiet = is_quiet && !device->scheduler.has_outstanding();
  }
  if (!environment_.has_threads) {
    watch_.poll(now);
    if (!watch_.try_rest()) next = std::min(next, now + DirectWatch::period);
  }
  if (is_quiet) {
    const std::lock_guard lock(quiet_mutex_);
    is_quiet_ = mode_ == Scheduler::Mode::stopped;
    became_quiet_.notify_all();
  }
  return next;
}

Time Runtime::schedule() {
  if (is_stepping()) throw bad_input("a callback must not wait for a job, or call schedule");
  std::unique_lock lock(step_mutex_);
  const Time next = step_while_due();
  const std::function<void()> task = std::exchange(after_step_, {});
  lock.unlock();
  if (task) task();
  return next;
}

Time Runtime::step_while_due() {
  stepping_thread_ = std::this_thread::get_id();
  struct Done {
    std::atomic<std::thread::id>& thread;
    ~Done() { thread = std::thread::id(); }
  } const done{stepping_thread_};

  // Bounded, so that work which ends as fast as it is submitted cannot keep the caller.
  constexpr int most_steps = 16;
  Time next = never;
  for (int count = 0; count < most_steps; ++count) {
    const Time now = std::chrono::steady_clock::now();
    next = step(now);
    if (next > now) break;
  }
  return next;
}

void Runtime::dispatch() {
  constexpr Duration pause_after_failure{10};
  const auto is_idle = [](const Device* device) { return device->scheduler.is_idle(); };
  for (;;) {
    Time next = std::chrono::steady_clock::now() + pause_after_failure;
    try {
      next = schedule();
      if (mode_ == Scheduler::Mode::closing) {
        const std::vector<Device*> all = devices();
        if (std::all_of(all.begin(), all.end(), is_idle)) return;
      }
    } catch (const std::exception&) {
      // A scheduler's step throws nothing, so memory ran out between two steps, and nothing is left half done.
    }
    wakeup_->sleep_until(next);
  }
}

}  // namespace clslice
