#include "probe/display.hpp"

#include <fstream>

namespace clslice {

bool drives_display(const std::string& family, const std::filesystem::path& root) {
  if (family == "cpu" || family == "other") return false;
  const std::filesystem::path drm = root / "sys/class/drm";
  std::error_code error;
  for (const auto& connector : std::filesystem::directory_iterator(drm, error)) {
    std::string status;
    std::ifstream(connector.path() / "status") >> status;
    if (status != "connected") continue;

    const std::string name = connector.path().filename();  // card0-HDMI-A-1
    const std::filesystem::path card = drm / name.substr(0, name.find('-'));
    const std::string owner = gpu_family(true, std::filesystem::read_symlink(card / "device/driver", error).filename());
    // These GPUs have no outputs. They draw for the display controller of their chip, which has a driver of its own.
    const bool borrows_outputs = family == "mali" || family == "videocore";
    if (owner == family || (borrows_outputs && owner == "other")) return true;
  }
  return false;
}

}  // namespace clslice
