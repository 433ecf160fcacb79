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
  std::atomic<bool> has_any{false};
  std::mutex mutex;  // A leaf, which guards the map.
  std::map<cl_platform_id, Suggester> by_platform;
};

Suggester suggester_for(const DeviceInfo& device) {
  auto& known = forever<Suggesters>();
  // From OpenCL 3.1 on, a program calls it through the loader, past the end of the table that we know.
  const bool is_core = device.version >= 31;
  if (!known.has_any && !is_core) return nullptr;
  auto* const platform = query<cl_platform_id>(driver().clGetDeviceInfo, device.id, CL_DEVICE_PLATFORM);
  const std::lock_guard lock(known.mutex);
  Suggester& suggester = known.by_platform[platform];
  for (const char* name : {"clGetKernelSuggestedLocalWorkSizeKHR", "clGetKernelSuggestedLocalWorkSize"}) {
    if (is_core && suggester == nullptr)
      suggester = reinterpret_cast<Suggester>(driver().clGetExtensionFunctionAddressForPlatform(platform, name));
  }
  return suggester;
}

}  // namespace

// The names that end in KHR and INTEL have the same parameters.
void note_suggester(cl_platform_id platform, std::string_view name, void* address) {
  if (!starts_with(name, "clGetKernelSuggestedLocalWorkSize")) return;
  auto& known = forever<Suggesters>();
  const std::lock_guard lock(known.mutex);
  known.by_platform[platform] = reinterpret_cast<Suggester>(address);
  known.has_any = true;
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
