#include "api/kernel_registry.hpp"

#include "driver/query.hpp"

namespace clslice {

std::shared_ptr<Kernel> KernelRegistry::find(Device& device, cl_kernel kernel) {
  auto* const program = query<cl_program>(driver().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  std::string options = query_text(driver().clGetProgramBuildInfo, program, device.info.id, CL_PROGRAM_BUILD_OPTIONS);
  const std::string name = query_text(driver().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);

  const std::lock_guard lock(mutex_);
  const std::pair key(program, device.info.id);
  auto entry = entries_.find(key);
  // The program may have been built again since, with other options or other files.
  const bool is_current =
      entry != entries_.end() && entry->second.options == options &&
      (!entry->second.may_change || entry->second.program->origin().identity == device.toolchain.identity(program));
  if (!is_current) {
    forget_released();
    entry = entries_.insert_or_assign(key, describe(device, program, std::move(options))).first;
  }

  std::shared_ptr<Kernel>& known = entry->second.kernels[name];
  if (!known) known = std::make_shared<Kernel>(device, entry->second.program, kernel);
  return known;
}

KernelRegistry::Entry KernelRegistry::describe(Device& device, cl_program program, std::string options) {
  Origin origin;
  std::string source = query_text(driver().clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  if (source.empty()) {
    origin.obstacle =
        "its program was linked or loaded from a binary, so there is no source to build a twin from. Build it from "
        "source with clBuildProgram, or name the kernel in the offset_safe option if it qualifies";
  } else {
    origin.recipe = Recipe{{{std::move(source), options, {}}}, std::nullopt};
  }
  const bool may_change = origin.recipe && origin.recipe->may_change();
  if (may_change) origin.identity = device.toolchain.identity(program);

  auto context = ContextHandle::retain(query<cl_context>(driver().clGetProgramInfo, program, CL_PROGRAM_CONTEXT));
  return {ProgramHandle::retain(program),
          std::move(options),
          may_change,
          std::make_shared<Program>(device.toolchain, std::move(context), std::move(origin)),
          {}};
}

void KernelRegistry::forget_released() {
  std::map<cl_program, cl_uint> ours;
  for (const auto& entry : entries_) ++ours[entry.first.first];
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    cl_program program = entry->first.first;
    const auto references = query<cl_uint>(driver().clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
    entry = references <= ours[program] ? entries_.erase(entry) : std::next(entry);
  }
}

}  // namespace clslice
