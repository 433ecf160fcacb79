#pragma once

#include <memory>
#include <vector>

#include "arbiter/controls.hpp"
#include "clslice/statistics.hpp"
#include "driver/device_info.hpp"
#include "engine/work.hpp"

namespace clslice {

/// Is told what the engines do, for reports, traces and status. No member may block for long, or throw. What they are
/// given is valid only during the call.
class Observer {
 public:
  virtual ~Observer() = default;

  // On the dispatch thread. A device's turns end in the order in which they began.

  virtual void turn_began(const DeviceInfo& /*device*/, const Turn& /*turn*/, Time /*now*/, Duration /*expected*/) {}
  virtual void turn_ended(const DeviceInfo& /*device*/, const Turn& /*turn*/, const Outcome& /*outcome*/) {}
  virtual void allowance_changed(const DeviceInfo& /*device*/, const Allowance& /*allowance*/) {}
  /// Once, while the turn is still on the device, far past its expected time.
  virtual void turn_overran(const DeviceInfo& /*device*/, const Turn& /*turn*/, Duration /*running*/,
                            Duration /*expected*/) {}
  virtual void job_ended(const Kernel& /*kernel*/, const Statistics& /*statistics*/) {}

  /// On a thread of the program's: a launch too short to slice went straight to the driver, and gets no job.
  virtual void launched_directly(const Kernel& /*kernel*/, Duration /*expected*/) {}

  /// If so, no launch goes that way, and each has turns of its own.
  virtual bool needs_every_launch() const { return false; }
};

using Observers = std::vector<std::shared_ptr<Observer>>;

}  // namespace clslice
