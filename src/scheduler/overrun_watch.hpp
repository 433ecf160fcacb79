// What is done about a submission that does not return. For the dispatch thread only.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scheduler/device_setup.hpp"
#include "scheduler/timeline.hpp"

namespace clslice {

/// Called at each step for a running submission. Returns whether a scheduler that is closing should give up on it.
bool watch_for_overrun(Outstanding& running, Duration budget, const DeviceSetup& device);

/// Abandons `commands`. Any gates that they leave closed are opened from a driver callback, if all of `events` ever
/// end.
void abandon_commands(const std::vector<std::shared_ptr<Command>>& commands, const std::vector<cl_event>& events,
                      const std::string& cause);

/// Makes a warning of each report of an overrun.
std::shared_ptr<Observer> overrun_warner(std::function<void(const std::string&)> warn);

}  // namespace clslice
