#include "bench/rig.hpp"

#include <algorithm>
#include <limits>

#include "clslice/intercept.hpp"
#include "clslice/setup.hpp"
#include "embedded/digest_source.hpp"

namespace clslice::bench {

Rig::Rig(const std::string& selector)
    : device(find_device(selector)),
      context(device),
      sliced_queue(context, device),
      whole_queue(context, device),
      probe_queue(context, device),
      digest_kernel(build_kernel(embedded::digest_source, "digest")) {
  exempt(whole_queue);
  exempt(probe_queue);
}

// Not "is a GPU": simulators claim every type.
bool Rig::is_gpu() const { return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0; }

cl_ulong Rig::largest_buffer(cl_ulong count) const {
  return std::min({device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(), cl_ulong{std::numeric_limits<std::size_t>::max()},
                   device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / count});
}

cl::Kernel Rig::build_kernel(const char* source, const char* name, const std::string& options) const {
  const cl::Program program(context, source);
  build(program, options);
  return {program, name};
}

}  // namespace clslice::bench
