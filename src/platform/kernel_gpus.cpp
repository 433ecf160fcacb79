#include "platform/kernel_gpus.hpp"

#include <map>

#include "core/text.hpp"
#include "platform/files.hpp"
#include "platform/gpu_family.hpp"
#include "platform/system_limits.hpp"

namespace clslice {
namespace {

/// A copy may have lost either the link or the file.
std::string driver_of(const std::filesystem::path& device) {
  for (const std::string& line : split(read_attribute(device / "uevent").value_or(""), "\r\n")) {
    if (starts_with(line, "DRIVER=")) return line.substr(line.find('=') + 1);
  }
  std::error_code ignored;
  return std::filesystem::read_symlink(device / "driver", ignored).filename();
}

}  // namespace

std::vector<KernelGpu> find_kernel_gpus(const std::filesystem::path& root) {
  std::error_code ignored;
  std::map<std::string, KernelGpu> by_driver;
  for (const std::filesystem::path& entry : entries_of(root / "sys/class/drm")) {
    const std::string driver = driver_of(entry / "device");
    // Display controllers are here too, one of them named mali-dp.
    if (gpu_family(true, driver) == "other" || starts_with(driver, "mali")) continue;
    KernelGpu& gpu = by_driver[driver];
    if (starts_with(entry.filename().native(), "renderD")) gpu.nodes.push_back(root / "dev/dri" / entry.filename());
  }
  // A loaded module need not have a GPU, so it counts only if there is no better evidence.
  const bool has_no_cards = entries_of(root / "sys/class/drm").empty();
  for (const std::string module : {"panfrost", "panthor", "amdgpu", "radeon", "i915", "fglrx", "nvidia"}) {
    const bool needs_no_card = module == "fglrx" || module == "nvidia";
    if ((has_no_cards || needs_no_card) && exists(root / "sys/module" / module, ignored)) by_driver[module];
  }
  if (const auto device = kbase_device(root); device || exists(root / "dev/mali0", ignored)) {
    by_driver["kbase"] = {"", device ? read_attribute(*device / "gpuinfo").value_or("") : "", {root / "dev/mali0"}};
  }

  std::vector<KernelGpu> gpus;
  for (auto& [driver, gpu] : by_driver) {
    gpu.driver = driver;
    if (driver == "nvidia") gpu.nodes = {root / "dev/nvidiactl"};
    if (driver == "amdgpu" && exists(root / "dev/kfd", ignored)) gpu.nodes.push_back(root / "dev/kfd");
    gpus.push_back(std::move(gpu));
  }
  return gpus;
}

}  // namespace clslice
