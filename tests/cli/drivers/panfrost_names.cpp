// A layer that gives any device the names of a Mali under Panfrost, and so that profile and its watchdog.
#include "layer/below/layer_kit.hpp"

namespace {

cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t capacity, void* value, size_t* size) {
  return query == CL_PLATFORM_NAME ? give_text("rusticl", capacity, value, size)
                                   : next.clGetPlatformInfo(platform, query, capacity, value, size);
}

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t capacity, void* value, size_t* size) {
  return query == CL_DEVICE_NAME ? give_text("Mali-G52 (Panfrost)", capacity, value, size)
                                 : next.clGetDeviceInfo(device, query, capacity, value, size);
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
  ours.clGetPlatformInfo = get_platform_info;
  ours.clGetDeviceInfo = get_device_info;
}
