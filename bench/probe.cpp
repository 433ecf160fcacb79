#include "bench/probe.hpp"

#include <thread>
#include <vector>

#include "bench/clock.hpp"
#include "embedded/probe_source.hpp"

namespace clslice::bench {
namespace {

constexpr std::size_t probe_pixels = 64;
constexpr std::chrono::microseconds probe_poll_interval{100};

}  // namespace

// On a GPU a blocking wait may spin a core, and a callback may come a frame late. On a CPU, polling takes time from the
// threads that run the kernels.
KernelProbe::KernelProbe(const Rig& rig)
    : queue_(rig.probe_queue), kernel_(rig.build_kernel(embedded::probe_source, "probe")), polls_(rig.is_gpu()) {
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

FrameLoop::FrameLoop(Probe& probe, FrameWaits& waits)
    : thread_(std::async(std::launch::async, [this, &probe, &waits] { run(probe, waits); })) {}

void FrameLoop::stop() {
  request_stop();
  thread_.get();
}

void FrameLoop::run(Probe& probe, FrameWaits& waits) {
  for (Clock::time_point due = Clock::now();;) {
    probe.draw_frame();
    const auto frames = static_cast<double>(waits.record(since(due)));
    due += std::chrono::duration_cast<Clock::duration>(frames * frame_period);
    std::unique_lock lock(mutex_);
    if (stop_requested_.wait_until(lock, due, [this] { return stopping_; })) return;
  }
}

void FrameLoop::request_stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  stop_requested_.notify_one();
}

}  // namespace clslice::bench
