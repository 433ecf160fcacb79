#include "intake/device.hpp"

#include <fmt/core.h>

#include "core/option_table.hpp"
#include "core/shared_entry.hpp"

namespace clslice {
namespace {

Options resolve_options(const Options& given, const Profile& profile) {
  Options defaults;
  defaults.budget = default_budget;
  defaults.share = 1;
  return with_fallback(with_fallback(given, profile.options), defaults);
}

DeviceSetup resolved(DeviceSetup setup) {
  setup.options = resolve_options(setup.options, setup.profile);
  return setup;
}

DeviceSetup silenced(DeviceSetup setup) {
  setup.options.on_warning = nullptr;
  setup.observers.clear();
  return setup;
}

Arbiter::Surroundings chosen_surroundings(Arbiter::Surroundings surroundings, const Options& options) {
  surroundings.is_shared = surroundings.is_shared && options.arbiter.value_or(true);
  return surroundings;
}

}  // namespace

Device::Device(DeviceSetup given, Services services)
    : setup(resolved(std::move(given))),
      silent_setup(silenced(setup)),
      toolchain(setup.info, setup.profile, services.toolchain),
      scheduler(setup, services.wakeup, chosen_surroundings(services.surroundings, setup.options)),
      watch(services.watch),
      cache_(services.toolchain.cache),
      gate_test_(std::move(services.gate_test)) {}

void Device::reconfigure(const Options& given) { scheduler.configure(resolve_options(given, setup.profile)); }

std::shared_ptr<SliceQueues> Device::queues_in(cl_context context) {
  const std::lock_guard lock(mutex_);
  return shared_entry(queues_, context, [&] {
    return std::make_shared<SliceQueues>(ContextHandle::retain(context), setup.info, setup.profile);
  });
}

TransferKind& Device::transfers(cl_command_type type) {
  const std::lock_guard lock(mutex_);
  return transfers_.try_emplace(type, setup, type).first->second;
}

bool Device::has_gates(const QueueInfo& sample) {
  if (setup.profile.flush_blocks) return false;
  std::unique_lock lock(gate_mutex_);
  if (has_gates_) return *has_gates_;

  // Only a pass is stored, so that a busy device cannot turn gates off permanently.
  const std::string key = toolchain.cache_key("gate-test", gate_test_version);
  if (cache_.get(key)) return has_gates_.emplace(true);
  if (std::chrono::steady_clock::now() < next_gate_test_) return false;
  const GateVerdict verdict = gate_test_(sample);
  if (verdict.gates_work) {
    cache_.put(key, "passed");
    return has_gates_.emplace(true);
  }
  // A test that could not run says nothing of the driver. It may have taken seconds, so it is not repeated at once.
  if (!verdict.has_run) {
    next_gate_test_ = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    return false;
  }
  has_gates_ = false;
  lock.unlock();
  setup.warn(fmt::format("on {} {}, so an enqueue waits for the long commands in front of it", setup.info.name,
                         verdict.fault));
  return false;
}

void Device::check_budget() {
  const auto warning = watchdog_warning(setup.profile, scheduler.constraints().budget);
  if (warning && !has_warned_of_budget_.exchange(true)) setup.warn(*warning);
}

}  // namespace clslice
