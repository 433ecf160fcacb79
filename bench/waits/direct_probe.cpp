#include "bench/waits/direct_probe.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "bench/clock.hpp"
#include "embedded/probe_source.hpp"

namespace clslice::bench {
namespace {

constexpr std::size_t probe_items = 64;
constexpr Duration pause_between_probes(2);
constexpr Duration pause_between_polls(0.1);

// The first word of every handle of an installable driver points to that driver's table.
const cl_icd_dispatch& table_of(cl_context context) { return **reinterpret_cast<cl_icd_dispatch* const*>(context); }

void require_success(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

}  // namespace

DirectProbe::DirectProbe(const Rig& rig)
    : driver_(table_of(rig.context())),
      kernel_(rig.build_kernel(embedded::probe_source, "probe")),
      pixels_(rig.context, CL_MEM_READ_WRITE, probe_items * sizeof(cl_uint)),
      polls_(rig.is_gpu()) {
  require_success(driver_.clSetKernelArg(kernel_(), 0, sizeof(cl_mem), &pixels_()), "clSetKernelArg");
  cl_int status = CL_SUCCESS;
  queue_ = driver_.clCreateCommandQueue(rig.context(), rig.device(), 0, &status);
  require_success(status, "clCreateCommandQueue");
  send();  // The first launch compiles and allocates.
}

DirectProbe::~DirectProbe() { driver_.clReleaseCommandQueue(queue_); }

// On a GPU a blocking wait may spin a core. On a CPU, polling takes time from the threads that run the kernels.
Duration DirectProbe::send() const {
  const Clock::time_point start = Clock::now();
  cl_event event = nullptr;
  require_success(
      driver_.clEnqueueNDRangeKernel(queue_, kernel_(), 1, nullptr, &probe_items, nullptr, 0, nullptr, &event),
      "clEnqueueNDRangeKernel");
  driver_.clFlush(queue_);
  const auto is_pending = [&] {
    cl_int status = CL_COMPLETE;
    driver_.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status > CL_COMPLETE;
  };
  while (polls_ && is_pending()) std::this_thread::sleep_for(pause_between_polls);
  const cl_int status = driver_.clWaitForEvents(1, &event);
  const Duration wait = since(start);
  driver_.clReleaseEvent(event);
  require_success(status, "clWaitForEvents");
  return wait;
}

Duration DirectProbe::longest_wait_beside(const std::function<void()>& work) const {
  std::future<Duration> longest_wait;
  {
    std::promise<void> working;  // Its destruction stops the thread, also when `work` throws.
    longest_wait = std::async(std::launch::async, [this, end = working.get_future()] {
      Duration longest = send();
      while (end.wait_for(pause_between_probes) == std::future_status::timeout) longest = std::max(longest, send());
      return longest;
    });
    work();
  }
  return longest_wait.get();
}

}  // namespace clslice::bench
