#include "layer/devices.hpp"

#include "core/text.hpp"
#include "driver/query.hpp"
#include "layer/answer.hpp"
#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

std::atomic<bool> can_enqueue_unseen{false};
std::atomic<bool> can_set_unseen{false};

void* note_extension(const char* name, void* address) {
  if (address == nullptr) return address;
  if (starts_with(name, "clEnqueue")) can_enqueue_unseen = true;
  if (starts_with(name, "clSetKernel") && !can_set_unseen.exchange(true)) {
    quietly([&] {
      warn(std::string("nothing is sliced from here on: the program may set arguments unseen, with ") + name);
    });
  }
  return address;
}

cl_int get_device_info(cl_device_id device, cl_device_info query, std::size_t capacity, void* value,
                       std::size_t* size) {
  try {
    if (query == CL_DRIVER_VERSION && runtime() != nullptr && runtime()->options().driver_suffix.value_or(true)) {
      return Answer{capacity, value, size}.give(query_text(driver().clGetDeviceInfo, device, query) + "+clslice");
    }
  } catch (const std::exception&) {
    // The driver gives the error.
  }
  return driver().clGetDeviceInfo(device, query, capacity, value, size);
}

}  // namespace

bool has_unseen_commands() { return can_enqueue_unseen; }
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
