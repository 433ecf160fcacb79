#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "command/kernel_costs.hpp"
#include "command/slice_queues.hpp"
#include "command/warning_filter.hpp"
#include "program/kernel_traits.hpp"

namespace clslice {

struct LaunchShape;

/// What the launches of one kernel of one program on one device share. Thread-safe.
class Kernel {
 public:
  Kernel(KernelInfo its_info, const DeviceSetup& its_device, std::shared_ptr<SliceQueues> its_queues)
      : device(its_device),
        info(std::move(its_info)),
        costs(device.info.compute_units, device.profile.most_groups_per_unit),
        warnings(device, "kernel '" + info.name + "'"),
        queues(std::move(its_queues)) {}

  const DeviceSetup& device;
  const KernelInfo info;
  KernelCosts costs;
  WarningFilter warnings;
  const std::shared_ptr<SliceQueues> queues;

  /// Limits the local sizes that clslice chooses. It falls when a twin accepts fewer items, or a group proves too long.
  std::atomic<Count> most_chosen_items{info.group_limits.items};

  std::atomic<unsigned> verified_launches{0};

  /// Null until its program has been read, which then wakes the scheduler.
  const KernelTraits* traits();

  /// As far as they are known by now.
  const Parameters& parameters() { return traits() != nullptr ? traits()->parameters : info.parameters; }

  // These need its traits.

  /// Whether such a launch should run in the suspending twin.
  bool wants_suspension(const LaunchShape& launch, const Constraints& constraints);

  /// Its suspending twin cannot be used. The user is told now if they asked for `suspend=always`, and otherwise only if
  /// a group proves long.
  void warn_not_suspended(const std::string& reason);

  /// Whether it has a suspending twin, whatever the suspend option says. For the dispatch thread only, as is the next.
  bool could_be_suspended();

  /// A sentence for the user: that its next launches will be suspended, or why not.
  std::string suspension_outlook();

  /// Tells the user, once, if a launch that took `time` has made its Caution permanent.
  void warn_of_jump(Duration time, Duration expected);

 private:
  std::string why_not_suspended();

  std::string twin_refusal_;  // For the dispatch thread only.
  std::once_flag has_traits_;
  std::optional<KernelTraits> traits_;
};

}  // namespace clslice
