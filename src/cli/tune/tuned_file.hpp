// The profile that tune writes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/tune/tuner.hpp"

namespace clslice::cli {

/// It inherits from the built-in profile that fits the device, so it gains what later releases learn of the driver.
/// `findings` become its comments.
std::string tuned_profile_text(const DeviceInfo& device, const Tuning& tuning, const std::string& findings);

class TunedFile {
 public:
  /// With no `output`, it is among the user's profiles. Throws Error if it could not be written, before anything is
  /// measured.
  TunedFile(const std::optional<std::string>& output, const DeviceInfo& device);

  const std::filesystem::path& path() const { return path_; }

  /// What was there is kept, with ".old" added to its name. Throws Error.
  void write(const std::string& text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace clslice::cli
