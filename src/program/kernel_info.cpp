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

}  // namespace

KernelInfo::KernelInfo(cl_kernel sample, std::shared_ptr<Program> its_program, cl_device_id device,
                       const Options& options)
    : program(std::move(its_program)),
      name(query_text(driver().clGetKernelInfo, sample, CL_KERNEL_FUNCTION_NAME)),
      argument_count(query<cl_uint>(driver().clGetKernelInfo, sample, CL_KERNEL_NUM_ARGS)),
      most_group_items(query_group<std::size_t>(sample, device, CL_KERNEL_WORK_GROUP_SIZE)),
      preferred_multiple(
          std::max<Count>(query_group<std::size_t>(sample, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1)),
      required_local_size(query_required_size(sample, device)),
      is_exempt(is_listed(options.exempt, name)),
      is_offset_safe(is_listed(options.offset_safe, name)),
      takes_any_order(!is_offset_safe && !is_listed(options.ascending, name) &&
                      (is_listed(options.any_order, name) || !program->may_wait_across_groups())) {}

std::shared_ptr<Slicer> KernelInfo::slicer_for(const Geometry& launch) const {
  return is_exempt ? no_slicer("the exempt option names it") : program->slicer_for(launch, is_offset_safe);
}

}  // namespace clslice
