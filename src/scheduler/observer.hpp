#pragma once

#include <memory>
#include <vector>

#include "arbiter/controls.hpp"
#include "clslice/error.hpp"
#include "clslice/statistics.hpp"
#include "driver/device_info.hpp"
#include "scheduler/command.hpp"

namespace clslice {

/// The only reason for running whole that is not a problem.
inline constexpr const char* fits_one_slice = "it is no larger than one slice";

/// Why a slice broke the budget, and what a user who has no source can do. Whole sentences.
struct Advice {
  std::string cause;
  std::string remedy;
};

/// Is told what happens on the devices, for reports, traces and status. No member function may block for long, and
/// their arguments are valid only during the call.
class Observer {
 public:
  virtual ~Observer() = default;

  // On the dispatch thread.

  virtual void submitted(const DeviceInfo& /*device*/, const Submission& /*submission*/, Time /*now*/,
                         Duration /*expected*/) {}
  virtual void completed(const DeviceInfo& /*device*/, const Submission& /*submission*/, const Outcome& /*outcome*/) {}
  virtual void allowance_changed(const DeviceInfo& /*device*/, const Allowance& /*allowance*/) {}

  /// Once, while the submission is still on the device, far past its expected time.
  virtual void overran(const DeviceInfo& /*device*/, const Submission& /*submission*/, Duration /*running*/,
                       Duration /*expected*/) {}

  /// Called before later commands in the program's queue may start.
  virtual void command_ended(const DeviceInfo& /*device*/, const std::string& /*name*/,
                             const Statistics& /*statistics*/, const std::optional<Error>& /*error*/) {}

  /// On a thread of the program's: a command too short to slice went straight to the driver, and is not held.
  virtual void sent_directly(const DeviceInfo& /*device*/, const std::string& /*name*/, Duration /*expected*/) {}

  /// On any thread: such a launch held the device for far longer than expected.
  virtual void jumped(const DeviceInfo& /*device*/, const std::string& /*name*/, Duration /*time*/) {}

  /// On any thread: the slice or the jump that was just reported broke the budget.
  virtual void ran_long(const DeviceInfo& /*device*/, const std::string& /*name*/, Duration /*time*/,
                        const Advice& /*advice*/) {}

  /// On any thread: clslice has spent this long on reading a program, on a self-test or on building a twin.
  virtual void built(const DeviceInfo& /*device*/, Duration /*time*/) {}

  /// If so, no launch goes straight to the driver, and each has turns of its own.
  virtual bool needs_every_launch() const { return false; }
};

using Observers = std::vector<std::shared_ptr<Observer>>;

}  // namespace clslice
