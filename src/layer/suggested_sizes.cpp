#include "layer/suggested_sizes.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "core/forever.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"

namespace clslice::layer {
namespace {

using Suggester = cl_int(CL_API_CALL*)(cl_command_queue, cl_kernel, cl_uint, const std::size_t*, const std::size_t*,
                                       std::size_t*);

struct Suggesters {
  std::atomic<bool> was_looked_up{false};
  std::mutex mutex;  // A leaf, which guards the map.
  std::map<cl_platform_id, Suggester> by_platform;
};

constexpr std::string_view suggester_name = "clGetKernelSuggestedLocalWorkSize";

// The address that the program got may be another platform's.
Suggester look_up_suggester(cl_platform_id platform) {
  for (const char* suffix : {"KHR", "INTEL", ""}) {
    const std::string name = std::string(suggester_name) + suffix;
    if (void* address = driver().clGetExtensionFunctionAddressForPlatform(platform, name.c_str()))
      return reinterpret_cast<Suggester>(address);
  }
  return nullptr;
}

Suggester suggester_for(const DeviceInfo& device) {
  auto& known = forever<Suggesters>();
  // From OpenCL 3.1 on, a program calls it through the loader, past the end of the table that we know.
  if (!known.was_looked_up && device.version < 31) return nullptr;
  auto* const platform = query<cl_platform_id>(driver().clGetDeviceInfo, device.id, CL_DEVICE_PLATFORM);
  const std::lock_guard lock(known.mutex);
  if (known.by_platform.count(platform) == 0) known.by_platform[platform] = look_up_suggester(platform);
  return known.by_platform[platform];
}

}  // namespace

void note_lookup(std::string_view name) {
  if (starts_with(name, suggester_name)) forever<Suggesters>().was_looked_up = true;
}

std::optional<std::array<std::size_t, 3>> suggested_local_size(const ProgramQueue& queue, cl_kernel kernel,
                                                               const RawRange& range) {
  const Suggester suggest = suggester_for(queue.device.setup.info);
  if (suggest == nullptr || range.dimensions < 1 || range.dimensions > 3 || range.global == nullptr)
    return std::nullopt;
  std::array<std::size_t, 3> size{1, 1, 1};
  const cl_int status =
      suggest(queue.info.id, kernel, static_cast<cl_uint>(range.dimensions), range.offset, range.global, size.data());
  return status == CL_SUCCESS ? std::optional(size) : std::nullopt;
}

}  // namespace clslice::layer
