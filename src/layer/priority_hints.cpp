#include "layer/priority_hints.hpp"

#include "driver/device_info.hpp"

namespace clslice::layer {

bool adds_priority_hints(cl_device_id device) {
  const DeviceInfo info = describe_device(device);
  return !info.has_extension(priority_hints) &&
         (info.version >= 20 || info.has_extension("cl_khr_create_command_queue"));
}

QueueRequest read_queue_request(cl_device_id device, const cl_queue_properties* properties) {
  QueueRequest request;
  if (properties == nullptr) return request;
  for (; *properties != 0; properties += 2) {
    const cl_queue_properties value = properties[1];
    request.given.insert(request.given.end(), {*properties, value});
    // A value that is no priority is left for the driver to refuse.
    const bool is_hint = *properties == CL_QUEUE_PRIORITY_KHR &&
                         (value == CL_QUEUE_PRIORITY_HIGH_KHR || value == CL_QUEUE_PRIORITY_MED_KHR ||
                          value == CL_QUEUE_PRIORITY_LOW_KHR);
    if (is_hint)
      request.priority = value == CL_QUEUE_PRIORITY_HIGH_KHR ? 1 : value == CL_QUEUE_PRIORITY_LOW_KHR ? -1 : 0;
    if (!is_hint || !adds_priority_hints(device))
      request.for_driver.insert(request.for_driver.end(), {*properties, value});
  }
  request.given.push_back(0);
  request.for_driver.push_back(0);
  return request;
}

}  // namespace clslice::layer
