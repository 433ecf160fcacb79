#include "driver/device_info.hpp"

#include <algorithm>
#include <cstdio>

#include "core/text.hpp"
#include "driver/query.hpp"

namespace clslice {

bool DeviceInfo::has_extension(std::string_view extension) const {
  const std::vector<std::string> names = split(extensions, " ");
  return std::find(names.begin(), names.end(), extension) != names.end();
}

const char* DeviceInfo::type_name() const {
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "other";
}

DeviceInfo describe_device(cl_device_id device) {
  const auto get = driver().clGetDeviceInfo;
  DeviceInfo info;
  info.id = device;
  info.type = query<cl_device_type>(get, device, CL_DEVICE_TYPE);
  info.name = trim(query_text(get, device, CL_DEVICE_NAME));
  info.vendor = query_text(get, device, CL_DEVICE_VENDOR);
  info.version_text = query_text(get, device, CL_DEVICE_VERSION);
  info.driver_version = query_text(get, device, CL_DRIVER_VERSION);
  info.extensions = query_text(get, device, CL_DEVICE_EXTENSIONS);
  info.platform_name =
      query_text(driver().clGetPlatformInfo, query<cl_platform_id>(get, device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);

  unsigned major = 1;
  unsigned minor = 1;
  std::sscanf(info.version_text.c_str(), "OpenCL %u.%u", &major, &minor);
  info.version = major * 10 + minor;

  info.compute_units = std::max(query<cl_uint>(get, device, CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  info.most_group_items = query<std::size_t>(get, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto sizes = query_list<std::size_t>(get, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sizes.begin(), std::min(sizes.size(), info.most_group_sizes.size()), info.most_group_sizes.begin());
  info.local_memory_bytes = query<cl_ulong>(get, device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.address_bits = query<cl_uint>(get, device, CL_DEVICE_ADDRESS_BITS);

  // Before 3.0 there is no query: a driver that accepts the build option has the feature.
  info.has_non_uniform_groups =
      info.version < 30 ||
      try_query<cl_bool>(get, device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) == cl_bool{CL_TRUE};
  info.has_global_variables =
      info.version >= 20 && try_query<std::size_t>(get, device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE).value_or(0) > 0;
  return info;
}

std::vector<cl_device_id> all_devices() {
  // Having no platform, or a platform with no device, is reported as an error; here both are just an empty list.
  cl_uint count = 0;
  if (driver().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(driver().clGetPlatformIDs(count, platforms.data(), nullptr), "listing the platforms");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) continue;
    devices.resize(devices.size() + count);
    check(driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
          "listing a platform's devices");
  }
  return devices;
}

}  // namespace clslice
