#include "platform/device_choice.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

bool is_gpu(const DeviceInfo& device) { return (device.type & CL_DEVICE_TYPE_GPU) != 0; }

bool is_selected(const DeviceInfo& device, std::size_t index, const std::string& selector) {
  if (selector == "gpu") return is_gpu(device);
  if (selector == "cpu") return (device.type & CL_DEVICE_TYPE_CPU) != 0;
  // A longer number is part of a name, such as 860 or 5500.
  const bool is_index = !selector.empty() && selector.size() <= 2 && split(selector, "0123456789").empty();
  if (is_index) return parse_count(selector) == index;
  return contains(lower_case(device.name + '\n' + device.platform_name + '\n' + device.version_text), selector);
}

}  // namespace

const DeviceInfo& choose_device(const std::vector<DeviceInfo>& devices, std::string_view selector) {
  if (devices.empty()) {
    throw failure(CL_DEVICE_NOT_FOUND,
                  "there is no OpenCL device; install your GPU's OpenCL driver (libmali, mesa-opencl-icd, ROCm or "
                  "NVIDIA's), or pocl-opencl-icd to run on the CPU");
  }
  const std::string wanted = lower_case(trim(selector));
  const DeviceInfo* chosen = nullptr;
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& device = devices[index];
    const bool is_better = chosen == nullptr || (is_gpu(device) && !is_gpu(*chosen));
    if (is_better && is_selected(device, index, wanted)) chosen = &device;
    listing += fmt::format("\n  {}: {} ({})", index, device.name, device.platform_name);
  }
  if (chosen == nullptr) {
    throw bad_input(CL_DEVICE_NOT_FOUND,
                    "no OpenCL device matches '{}'; give the index or part of the name of one of:{}", selector,
                    listing);
  }
  return *chosen;
}

}  // namespace clslice
