#include "bench/burst.hpp"

#include "embedded/probe_source.hpp"

namespace clslice::bench {

Burst::Burst(const Rig& rig, bool asks_for_events)
    : kernel_(rig.build_kernel(embedded::probe_source, "probe")),
      counter_(rig.context, CL_MEM_READ_WRITE, sizeof(cl_uint)),
      asks_for_events_(asks_for_events) {
  kernel_.setArg(0, counter_);
}

void Burst::enqueue(Launcher& launcher) const {
  for (std::size_t i = 0; i < launches; ++i) {
    cl::Event event;
    launcher.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1, nullptr, asks_for_events_ ? &event : nullptr);
  }
}

}  // namespace clslice::bench
