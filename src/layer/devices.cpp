#include "layer/devices.hpp"

#include "core/text.hpp"
#include "driver/query.hpp"
#include "layer/answer.hpp"
#include "layer/priority_hints.hpp"
#include "layer/queues.hpp"
#include "layer/saved_binaries.hpp"
#include "layer/suggested_sizes.hpp"

namespace clslice::layer {
namespace {

std::atomic<bool> can_set_unseen{false};

void* note_extension(const char* name, void* address) {
  if (address == nullptr) return address;
  if (std::string_view(name) == "clCreateCommandQueueWithPropertiesKHR") return queue_creator_by_extension();
  quietly([&] { note_lookup(name); });
  if (starts_with(name, "clEnqueue")) quietly(expect_unseen_commands);
  if (starts_with(name, "clSetKernel") && !can_set_unseen.exchange(true)) {
    quietly([&] {
      warn(std::string("nothing is sliced from here on: the program may set arguments unseen, with ") + name);
    });
  }
  return address;
}

cl_int get_device_info(cl_device_id device, cl_device_info query, std::size_t capacity, void* value,
                       std::size_t* size) {
  const Answer answer{capacity, value, size};
  try {
    if (query == CL_DRIVER_VERSION && runtime() != nullptr && first_options().driver_suffix.value_or(true)) {
      return answer.give(query_text(driver().clGetDeviceInfo, device, query) + driver_suffix(*runtime()));
    }
    if (query == CL_DEVICE_EXTENSIONS && adds_priority_hints(device)) {
      return answer.give(std::string(trim(query_text(driver().clGetDeviceInfo, device, query))) + ' ' + priority_hints);
    }
    if (query == CL_DEVICE_EXTENSIONS_WITH_VERSION && adds_priority_hints(device)) {
      auto extensions = query_list<cl_name_version>(driver().clGetDeviceInfo, device, query);
      cl_name_version& added = extensions.emplace_back(cl_name_version{CL_MAKE_VERSION(1, 0, 0), {}});
      std::string_view(priority_hints).copy(added.name, sizeof added.name - 1);
      return answer.give(extensions);
    }
  } catch (const std::exception&) {
    // The driver gives the error.
  }
  return driver().clGetDeviceInfo(device, query, capacity, value, size);
}

}  // namespace

bool has_unseen_arguments() { return can_set_unseen; }

void hook_devices(DriverTable& table) {
  hook(table.clGetDeviceInfo, get_device_info);
  hook(table.clGetExtensionFunctionAddress,
       [](const char* name) { return note_extension(name, driver().clGetExtensionFunctionAddress(name)); });
  hook(table.clGetExtensionFunctionAddressForPlatform, [](cl_platform_id platform, const char* name) {
    return note_extension(name, driver().clGetExtensionFunctionAddressForPlatform(platform, name));
  });
}

}  // namespace clslice::layer
