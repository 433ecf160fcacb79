// A layer that has every device claim to be a GPU.
#include "layer/below/layer_kit.hpp"

namespace {

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t capacity, void* value, size_t* size) {
  const cl_int status = next.clGetDeviceInfo(device, query, capacity, value, size);
  if (status == CL_SUCCESS && query == CL_DEVICE_TYPE && value != nullptr)
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  return status;
}

}  // namespace

static void install(cl_icd_dispatch& ours) { ours.clGetDeviceInfo = get_device_info; }
