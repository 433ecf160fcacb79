// A layer that gives any device the names of a Mali under Panfrost, and so that profile and its watchdog.
#include <string_view>

#include "layer/below/layer_kit.hpp"

namespace {

cl_int give_name(std::string_view name, size_t capacity, void* value, size_t* size) {
  if (size != nullptr) *size = name.size() + 1;
  if (value == nullptr) return CL_SUCCESS;
  if (capacity <= name.size()) return CL_INVALID_VALUE;
  std::memcpy(value, name.data(), name.size() + 1);
  return CL_SUCCESS;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t capacity, void* value, size_t* size) {
  return query == CL_PLATFORM_NAME ? give_name("rusticl", capacity, value, size)
                                   : next.clGetPlatformInfo(platform, query, capacity, value, size);
}

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t capacity, void* value, size_t* size) {
  return query == CL_DEVICE_NAME ? give_name("Mali-G52 (Panfrost)", capacity, value, size)
                                 : next.clGetDeviceInfo(device, query, capacity, value, size);
}

}  // namespace

EXPORT cl_int clGetLayerInfo(cl_uint query, size_t /*capacity*/, void* value, size_t* size) {
  return describe_layer(query, value, size);
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below, cl_uint* count,
                          const cl_icd_dispatch** table) {
  cl_icd_dispatch& ours = start_layer(entries, below, count);
  ours.clGetPlatformInfo = get_platform_info;
  ours.clGetDeviceInfo = get_device_info;
  *table = &ours;
  return CL_SUCCESS;
}
