// The profile that tune writes.
#pragma once

#include <filesystem>
#include <string>

#include "cli/tune/tuner.hpp"

namespace clslice::cli {

/// The device's name without the versions of Mesa and of the kernel, which Mesa adds in brackets.
std::string lasting_name(const DeviceInfo& device);

/// It inherits from the built-in profile that fits the device, so it gains what later releases learn of the driver.
/// `findings` become its comments.
std::string tuned_profile_text(const DeviceInfo& device, const Tuning& tuning, const std::string& findings);

/// Its place among the user's profiles, whose folder this creates. Throws Error.
std::filesystem::path tuned_profile_path(const DeviceInfo& device);

}  // namespace clslice::cli
