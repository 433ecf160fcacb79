#pragma once

#include <string_view>
#include <vector>

#include "driver/device_info.hpp"

namespace clslice {

/// The rule of clslice::find_device. Throws Error.
const DeviceInfo& choose_device(const std::vector<DeviceInfo>& devices, std::string_view selector);

}  // namespace clslice
