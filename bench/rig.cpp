#include "bench/rig.hpp"

#include "clslice/setup.hpp"

namespace clslice::bench {

Rig::Rig(const std::string& selector)
    : device(find_device(selector)),
      context(device),
      sliced_queue(context, device),
      whole_queue(context, device),
      probe_queue(context, device) {}

// Not "is a GPU": simulators claim every type.
bool Rig::is_gpu() const { return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0; }

cl::Kernel Rig::build_kernel(const char* source, const char* name, const std::string& options) const {
  const cl::Program program(context, source);
  build(program, options);
  return {program, name};
}

}  // namespace clslice::bench
