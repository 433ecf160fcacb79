#include "engine/runtime.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/option_table.hpp"

namespace clslice {
namespace {

Options with_variables(const Options& options) {
  check_ranges(options);
  return with_fallback(options, options_from_variables(secure_getenv));
}

}  // namespace

Runtime::Runtime(const Options& options, Environment environment)
    : environment_(std::move(environment)),
      options_(with_variables(options)),
      named_profile_(options_.profile ? std::optional(named_profile(*options_.profile)) : std::nullopt),
      cache_(options_.cache) {}

void Runtime::close() {
  is_closing_ = true;
  wakeup_->ring();
  if (dispatch_thread_.joinable()) dispatch_thread_.join();
}

Device& Runtime::device(cl_device_id id) {
  std::unique_lock lock(mutex_);
  for (Device& device : devices_) {
    if (device.info.id == id) return device;
  }

  const auto post = [this](std::function<void()> task) {
    if (!environment_.has_threads) return task();
    build_thread_.post([this, task = std::move(task)] {
      task();
      wakeup_->ring();
    });
  };
  DeviceInfo info = describe_device(id);
  Profile profile = named_profile_ ? *named_profile_ : environment_.choose_profile(info);
  if (environment_.has_threads && !dispatch_thread_.joinable()) {
    dispatch_thread_ = start_guest_thread("clslice", [this] { dispatch(); });
  }
  Device& added = devices_.emplace_back(std::move(info), std::move(profile), options_, cache_, wakeup_, post,
                                        environment_.self_test);
  lock.unlock();  // Whoever is warned may call back in.
  for (const std::string& warning : added.profile.warnings) added.warn(warning);
  added.check_budget();
  return added;
}

void Runtime::reconfigure(const Options& changes) {
  check_ranges(changes);
  std::unique_lock lock(mutex_);
  if (changes.budget) options_.budget = changes.budget;
  if (changes.share) options_.share = changes.share;
  for (Device& device : devices_) device.reconfigure(options_);
  lock.unlock();
  for (Device* device : devices()) device->check_budget();
}

std::shared_ptr<JobState> Runtime::submit(const QueueInfo& queue, Launch launch, const Geometry& geometry,
                                          EventList wait_list, EventHandle* after) {
  Device& device = launch.kernel->device;
  const std::lock_guard lock(order_mutexes_[reinterpret_cast<std::uintptr_t>(queue.id) % order_mutexes_.size()]);
  QueueHold hold(queue, wait_list, device.hold_method(), after);
  auto job = std::make_shared<JobState>(geometry, hold.gate(), device.engine.link());
  device.engine.submit(queue.is_out_of_order ? nullptr : queue.id,
                       std::make_shared<SlicedLaunch>(std::move(launch), std::move(hold), job));
  return job;
}

std::vector<Device*> Runtime::devices() {
  const std::lock_guard lock(mutex_);
  std::vector<Device*> all;
  for (Device& device : devices_) all.push_back(&device);
  return all;
}

Time Runtime::step(Time now) {
  Time next = never;
  for (Device* device : devices()) next = std::min(next, device->engine.step(now, is_closing_));
  return next;
}

void Runtime::dispatch() {
  const auto is_idle = [](const Device* device) { return device->engine.is_idle(); };
  for (;;) {
    const Time now = std::chrono::steady_clock::now();
    const Time next = step(now);
    if (is_closing_) {
      const std::vector<Device*> all = devices();
      if (std::all_of(all.begin(), all.end(), is_idle)) return;
    }
    if (next > now) wakeup_->sleep_until(next);
  }
}

}  // namespace clslice
