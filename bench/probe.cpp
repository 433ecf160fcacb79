#include "bench/probe.hpp"

#include <thread>
#include <vector>

#include "bench/program_shell.hpp"
#include "clslice/error.hpp"
#include "embedded/probe_source.hpp"
#include "probe/display.hpp"
#include "probe/gles_probe.hpp"

namespace clslice::bench {
namespace {

constexpr std::size_t probe_pixels = 64;
constexpr std::chrono::microseconds probe_poll_interval{100};

}  // namespace

// On a GPU a blocking wait may spin a core, and a callback may come a frame late. On a CPU, polling takes time from the
// threads that run the kernels.
KernelProbe::KernelProbe(const Rig& rig, unsigned hertz)
    : queue_(rig.probe_queue),
      kernel_(rig.build_kernel(embedded::probe_source, "probe")),
      polls_(rig.is_gpu()),
      hertz_(hertz) {
  std::vector<cl_uint> black(probe_pixels);
  pixels_ = cl::Buffer(rig.context, CL_MEM_COPY_HOST_PTR, black.size() * sizeof(cl_uint), black.data());
  kernel_.setArg(0, pixels_);
}

void KernelProbe::draw_frame() {
  cl::Event frame;
  queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, probe_pixels, cl::NullRange, nullptr, &frame);
  queue_.flush();
  while (polls_ && frame.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    std::this_thread::sleep_for(probe_poll_interval);
  }
  frame.wait();
}

std::unique_ptr<Probe> make_probe(const Rig& rig, ProbeKind kind) {
  const std::string family = gpu_family(rig.is_gpu(), rig.device.getInfo<CL_DEVICE_VENDOR>() + ' ' + rig.device_name());
  if (kind == ProbeKind::gles) return std::make_unique<GlesProbe>(family);
  try {
    if (kind == ProbeKind::automatic && drives_display(family, "/")) return std::make_unique<GlesProbe>(family);
  } catch (const Error& error) {
    print_warning(std::string("the probe is a kernel, not real frames: ") + error.what());
  }
  return std::make_unique<KernelProbe>(rig);
}

}  // namespace clslice::bench
