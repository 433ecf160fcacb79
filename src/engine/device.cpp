#include "engine/device.hpp"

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

Arbiter::Surroundings chosen_surroundings(Arbiter::Surroundings surroundings, const Options& options) {
  surroundings.is_shared = surroundings.is_shared && options.arbiter.value_or(true);
  return surroundings;
}

}  // namespace

Device::Device(DeviceInfo its_info, Profile its_profile, const Options& given, const DiskCache& cache,
               const Observers& its_observers, const std::shared_ptr<Wakeup>& wakeup, Toolchain::Post post,
               Toolchain::SelfTest self_test, const Arbiter::Surroundings& surroundings)
    : info(std::move(its_info)),
      profile(std::move(its_profile)),
      options(resolve_options(given, profile)),
      observers(its_observers),
      toolchain(info, profile, cache, std::move(post), std::move(self_test)),
      engine(
          info, profile, observers, wakeup, [this](const std::string& text) { warn(text); },
          chosen_surroundings(surroundings, options)) {
  engine.configure(options);
}

void Device::reconfigure(const Options& given) { engine.configure(resolve_options(given, profile)); }

std::shared_ptr<SliceQueue> Device::queue_in(cl_context context) {
  const std::lock_guard lock(mutex_);
  return shared_entry(queues_, context,
                      [&] { return std::make_shared<SliceQueue>(ContextHandle::retain(context), info, profile); });
}

void Device::check_budget() {
  const auto warning = watchdog_warning(profile, engine.terms().budget);
  if (warning && !has_warned_of_budget_.exchange(true)) warn(*warning);
}

void Device::warn(const std::string& text) const noexcept {
  try {
    if (options.on_warning) options.on_warning(text);
  } catch (...) {
    // There is no caller to give it to.
  }
}

}  // namespace clslice
