#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "engine/engine.hpp"
#include "engine/kernel.hpp"
#include "program/toolchain.hpp"

namespace clslice {

/// Everything that clslice keeps for one device, across all its contexts. Thread-safe.
class Device {
 public:
  /// `given` are the options from the API, flags and variables. The profile and the defaults supply the rest.
  Device(DeviceInfo its_info, Profile its_profile, const Options& given, const DiskCache& cache,
         const Observers& its_observers, const std::shared_ptr<Wakeup>& wakeup, Toolchain::Post post,
         Toolchain::SelfTest self_test, const Arbiter::Surroundings& surroundings);

  const DeviceInfo info;
  const Profile profile;
  const Options options;  ///< As at the start. The budget and share in force are the engine's.
  const Observers& observers;
  Toolchain toolchain;
  Engine engine;

  void reconfigure(const Options& given);

  /// Shared by the context's kernels. It goes with the last of them, so that we keep no context alive.
  std::shared_ptr<SliceQueue> queue_in(cl_context context);

  void warn(const std::string& text) const noexcept;

  /// Warns, once, if the budget in force is near the watchdog's limit.
  void check_budget();

 private:
  std::atomic<bool> has_warned_of_budget_{false};
  std::mutex mutex_;
  std::map<cl_context, std::weak_ptr<SliceQueue>> queues_;
};

}  // namespace clslice
