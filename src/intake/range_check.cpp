#include "intake/range_check.hpp"

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

std::string size_text(const Triple& size, unsigned dimensions) {
  std::string text = std::to_string(size[0]);
  for (unsigned d = 1; d < dimensions; ++d) text += fmt::format(" x {}", size[d]);
  return text;
}

void check_global_size(const Geometry& launch, const DeviceInfo& device) {
  // A size with the top bit of size_t set is almost certainly a negative number.
  const Count most_ids = std::min<Count>(std::numeric_limits<std::size_t>::max() / (sizeof(std::size_t) > 4 ? 2 : 1),
                                         device.address_bits >= 64 ? ~Count{0} : (Count{1} << device.address_bits) - 1);
  for (unsigned d = 0; d < launch.dimensions; ++d) {
    if (launch.global[d] == 0 && device.version < 21) {
      throw bad_input(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is 0 in dimension {}; skip an empty launch", d);
    }
    if (launch.global[d] > most_ids) {
      throw bad_input(CL_INVALID_GLOBAL_WORK_SIZE, "the global size {} is negative or above the device's {}; reduce it",
                      launch.global[d], most_ids);
    }
    if (launch.offset[d] > most_ids - launch.global[d]) {
      throw bad_input(CL_INVALID_GLOBAL_OFFSET,
                      "the offset {} is negative or takes ids past the device's {}; reduce it", launch.offset[d],
                      most_ids);
    }
  }
}

void check_local_size(const Geometry& launch, const KernelInfo& kernel, const DeviceInfo& device,
                      const Profile& profile) {
  if (kernel.required_local_size && launch.local != *kernel.required_local_size) {
    throw bad_input(CL_INVALID_WORK_GROUP_SIZE, "the local size is {}, but the kernel requires {}; pass that, or none",
                    size_text(launch.local, launch.dimensions), size_text(*kernel.required_local_size, 3));
  }
  for (unsigned d = 0; d < launch.dimensions; ++d) {
    if (launch.local[d] == 0 || launch.local[d] > device.most_group_sizes[d]) {
      throw bad_input(CL_INVALID_WORK_ITEM_SIZE, "the local size is {} in dimension {}; the device takes 1 to {}",
                      launch.local[d], d, device.most_group_sizes[d]);
    }
  }
  const Count most_items = profile.understates_group_size ? device.most_group_items : kernel.group_limits.items;
  if (launch.local[0] * launch.local[1] * launch.local[2] > most_items) {
    throw bad_input(CL_INVALID_WORK_GROUP_SIZE, "a work-group of {} is too large; use at most {} items",
                    size_text(launch.local, launch.dimensions), most_items);
  }

  // Without a recipe the launch runs whole, and the driver decides.
  const std::optional<Recipe>& recipe = kernel.program->origin().recipe;
  if (!launch.is_uniform() && !(device.has_non_uniform_groups && (!recipe || recipe->allows_non_uniform_groups()))) {
    throw bad_input(CL_INVALID_WORK_GROUP_SIZE,
                    "the global size {} is not a multiple of the local size {}; round it up, or pass no local size",
                    size_text(launch.global, launch.dimensions), size_text(launch.local, launch.dimensions));
  }
}

}  // namespace

Geometry checked_geometry(const KernelInfo& kernel, const DeviceSetup& device, const RawRange& range) {
  if (range.dimensions < 1 || range.dimensions > 3 || range.global == nullptr) {
    throw bad_input(CL_INVALID_WORK_DIMENSION, "there is no global size; give one of 1, 2 or 3 dimensions");
  }
  Geometry launch;
  launch.dimensions = static_cast<unsigned>(range.dimensions);
  std::copy_n(range.global, range.dimensions, launch.global.begin());
  if (range.offset != nullptr) std::copy_n(range.offset, range.dimensions, launch.offset.begin());
  check_global_size(launch, device.info);

  if (range.local != nullptr) {
    std::copy_n(range.local, range.dimensions, launch.local.begin());
  } else {
    launch.local = kernel.required_local_size ? *kernel.required_local_size
                                              : kernel.default_local_size(launch.global, kernel.group_limits.items);
  }
  check_local_size(launch, kernel, device.info, device.profile);
  if (!is_countable(launch)) {
    throw bad_input(CL_INVALID_GLOBAL_WORK_SIZE, "the range {} has more than 2^62 work-groups; reduce it",
                    size_text(launch.global, launch.dimensions));
  }
  return launch;
}

void check_local_memory(const DeviceInfo& device, cl_kernel with_arguments, const Arguments& arguments) {
  // The driver's figure should include the arguments, but rusticl's does not.
  cl_ulong bytes = 0;
  arguments.for_each([&](const Arguments::Entry& argument) {
    if (argument.kind == Arguments::Kind::size_only) bytes += from_bytes<std::size_t>(argument.bytes);
  });
  bytes = std::max(
      bytes, query<cl_ulong>(driver().clGetKernelWorkGroupInfo, with_arguments, device.id, CL_KERNEL_LOCAL_MEM_SIZE));
  if (bytes > device.local_memory_bytes) {
    throw bad_input(CL_OUT_OF_RESOURCES, "it needs {} bytes of local memory; use at most the device's {}", bytes,
                    device.local_memory_bytes);
  }
}

void check_wait_list(EventList wait_list, cl_context context) {
  for (cl_uint index = 0; index < wait_list.size; ++index) {
    cl_event event = wait_list.events[index];
    if (event == nullptr || try_query<cl_context>(driver().clGetEventInfo, event, CL_EVENT_CONTEXT) != context) {
      throw bad_input(CL_INVALID_EVENT_WAIT_LIST,
                      "event {} of the wait list is empty or of another context; pass only events of the queue's",
                      index);
    }
  }
}

}  // namespace clslice
