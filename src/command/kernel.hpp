#pragma once

#include <memory>

#include "command/kernel_costs.hpp"
#include "command/slice_queues.hpp"
#include "command/warning_filter.hpp"
#include "program/kernel_info.hpp"

namespace clslice {

/// What the launches of one kernel of one program on one device share.
struct Kernel {
  Kernel(KernelInfo its_info, const DeviceSetup& device, std::shared_ptr<SliceQueues> its_queues)
      : info(std::move(its_info)),
        costs(device.info.compute_units, device.profile.most_groups_per_unit),
        warnings(device, "kernel '" + info.name + "'"),
        queues(std::move(its_queues)) {}

  const KernelInfo info;
  KernelCosts costs;
  WarningFilter warnings;
  const std::shared_ptr<SliceQueues> queues;
};

}  // namespace clslice
