#include "intake/program_record.hpp"

#include "driver/query.hpp"

namespace clslice {

Origin sourceless_origin(std::string il) {
  Origin origin;
  origin.obstacle =
      "its program has no OpenCL C source to build a twin from. Name the kernel in the offset_safe option if it "
      "qualifies";
  origin.il = std::move(il);
  return origin;
}

void ProgramRecord::set_origin(cl_device_id device, Origin origin) {
  const std::lock_guard lock(mutex_);
  if (device == nullptr) {
    origins_.clear();
    builds_.clear();
  }
  origins_[device] = std::move(origin);
  builds_.erase(device);
}

void ProgramRecord::adopt(cl_device_id device, std::shared_ptr<Program> program) {
  const std::lock_guard lock(mutex_);
  builds_[device] = {std::move(program), {}};
}

Origin ProgramRecord::origin(cl_device_id device) const {
  const std::lock_guard lock(mutex_);
  // A program that was built for a device serves its sub-devices too.
  while (device != nullptr && origins_.count(device) == 0) {
    device = try_query<cl_device_id>(driver().clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE).value_or(nullptr);
  }
  if (const auto known = origins_.find(device); known != origins_.end()) return known->second;
  return sourceless_origin();
}

std::shared_ptr<Kernel> ProgramRecord::kernel(Device& device, cl_kernel sample) {
  const std::string name = query_text(driver().clGetKernelInfo, sample, CL_KERNEL_FUNCTION_NAME);
  const std::lock_guard lock(mutex_);
  Build& build = builds_[device.setup.info.id];
  auto* const context = query<cl_context>(driver().clGetKernelInfo, sample, CL_KERNEL_CONTEXT);
  if (!build.program)
    build.program =
        std::make_shared<Program>(device.toolchain, ContextHandle::retain(context), origin(device.setup.info.id));
  std::shared_ptr<Kernel>& known = build.kernels[name];
  if (!known) {
    KernelInfo info(sample, build.program, device.setup.info, device.setup.options);
    known = std::make_shared<Kernel>(std::move(info), device.setup, device.queues_in(context));
  }
  return known;
}

}  // namespace clslice
