#include "program/kernel_info.hpp"

#include <algorithm>

#include "driver/query.hpp"

namespace clslice {
namespace {

template <class T>
T query_group(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info which) {
  return query<T>(driver().clGetKernelWorkGroupInfo, kernel, device, which);
}

std::optional<Triple> query_required_size(cl_kernel kernel, cl_device_id device) {
  const auto size = query_group<std::array<std::size_t, 3>>(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  return size[0] == 0 ? std::nullopt : std::optional(Triple{size[0], size[1], size[2]});
}

bool is_listed(const std::optional<std::vector<std::string>>& names, const std::string& name) {
  return names && std::any_of(names->begin(), names->end(),
                              [&](const std::string& listed) { return listed == name || listed == "*"; });
}

Suspend suspend_mode(const SuspendRules& rules, const std::string& name) {
  const auto found = rules.kernels.find(name);
  return found != rules.kernels.end() ? found->second : rules.others;
}

// A CPU runs a group's items one after another, so smaller groups there make smaller budgets achievable.
constexpr Count usual_items_on_gpu = 256;
constexpr Count usual_items_on_cpu = 64;

GroupLimits query_group_limits(cl_kernel kernel, const DeviceInfo& device) {
  const Count multiple = query_group<std::size_t>(kernel, device.id, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  return {query_group<std::size_t>(kernel, device.id, CL_KERNEL_WORK_GROUP_SIZE), device.most_group_sizes,
          std::max<Count>(multiple, 1), device.compute_units};
}

}  // namespace

KernelInfo::KernelInfo(cl_kernel sample, std::shared_ptr<Program> its_program, const DeviceInfo& device,
                       const Options& options)
    : program(std::move(its_program)),
      name(query_text(driver().clGetKernelInfo, sample, CL_KERNEL_FUNCTION_NAME)),
      argument_count(query<cl_uint>(driver().clGetKernelInfo, sample, CL_KERNEL_NUM_ARGS)),
      parameters(query_parameters(sample, argument_count, device)),
      group_limits(query_group_limits(sample, device)),
      required_local_size(query_required_size(sample, device.id)),
      is_on_gpu((device.type & CL_DEVICE_TYPE_GPU) != 0),
      has_global_variables(device.has_global_variables),
      usual_group_items(is_on_gpu ? usual_items_on_gpu : usual_items_on_cpu),
      is_exempt(is_listed(options.exempt, name)),
      is_offset_safe(is_listed(options.offset_safe, name)),
      is_ascending(is_listed(options.ascending, name)),
      is_any_order(is_listed(options.any_order, name)),
      suspend(suspend_mode(options.suspend.value_or(SuspendRules{}), name)) {}

Triple KernelInfo::default_local_size(const Triple& global, Count most_items) const {
  GroupLimits limits = group_limits;
  limits.items = most_items;
  return choose_wide_local_size(global, limits, usual_group_items);
}

}  // namespace clslice
