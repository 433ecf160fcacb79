#include "driver/device_info.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdio>

#include "core/text.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  if (driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_device_id> devices(count);
  check(driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
        "listing a platform's devices");
  return devices;
}

}  // namespace

bool DeviceInfo::has_extension(std::string_view extension) const {
  const std::vector<std::string> names = split(extensions, " ");
  return std::find(names.begin(), names.end(), extension) != names.end();
}

const char* DeviceInfo::type_name() const {
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "other";
}

unsigned version_of(cl_device_id device) {
  unsigned major = 1;
  unsigned minor = 1;
  std::sscanf(query_text(driver().clGetDeviceInfo, device, CL_DEVICE_VERSION).c_str(), "OpenCL %u.%u", &major, &minor);
  return major * 10 + minor;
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

  info.version = version_of(device);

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

std::string identity_of(const DeviceInfo& device) {
  const auto get = driver().clGetDeviceInfo;
  for (const auto& [extension, name] : {std::pair("cl_khr_device_uuid", CL_DEVICE_UUID_KHR),
                                        std::pair("cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR)}) {
    using Bytes = std::array<char, 16>;  // Both identifiers have 16 bytes.
    const auto bytes = device.has_extension(extension) ? try_query<Bytes>(get, device.id, name) : std::nullopt;
    if (bytes && *bytes != Bytes{}) return device.name + std::string(bytes->begin(), bytes->end());
  }

  // Otherwise, identical cards are told apart by their order. A sub-device is not listed, and counts as the first
  // device of its name.
  std::size_t rank = 0;
  for (cl_device_id other : devices_of(query<cl_platform_id>(get, device.id, CL_DEVICE_PLATFORM))) {
    if (other == device.id) return device.name + '\n' + std::to_string(rank);
    if (trim(query_text(get, other, CL_DEVICE_NAME)) == device.name) ++rank;
  }
  return device.name + "\n0";
}

std::vector<cl_device_id> all_devices() {
  // Having no platform, or a platform with no device, is reported as an error; here both are just an empty list.
  cl_uint count = 0;
  if (driver().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(driver().clGetPlatformIDs(count, platforms.data(), nullptr), "listing the platforms");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    const std::vector<cl_device_id> its_devices = devices_of(platform);
    devices.insert(devices.end(), its_devices.begin(), its_devices.end());
  }
  return devices;
}

}  // namespace clslice
