#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/observer.hpp"
#include "engine/timeline.hpp"
#include "policy/overrun.hpp"

namespace clslice {

/// Watches the turn that is running for one that does not return. For the dispatch thread only.
class OverrunWatch {
 public:
  OverrunWatch(const DeviceInfo& device, const Observers& observers) : device_(device), observers_(observers) {}

  /// Called at each step, after the landings. Returns whether an engine that is closing should give up on the device.
  bool look(const std::deque<Flight>& flights, const Terms& terms);

 private:
  const DeviceInfo& device_;
  const Observers& observers_;

  std::pair<cl_event, Time> watched_{};  // A driver may use an event's address again, but not at the same moment.
  Duration compile_time_{};
  bool is_reported_ = false;
};

/// Abandons `works`. The gates that they leave closed are opened by the driver, should all of `flights` ever end.
void abandon_works(const std::vector<std::shared_ptr<Work>>& works, const std::deque<Flight>& flights);

/// Turns the report of an overrun into a warning.
std::shared_ptr<Observer> overrun_warner(std::function<void(const std::string&)> warn);

}  // namespace clslice
