#include "driver/commands.hpp"

#include "driver/insist.hpp"
#include "driver/query.hpp"

namespace clslice {

std::array<std::size_t, 3> as_sizes(const Triple& values) {
  return {static_cast<std::size_t>(values[0]), static_cast<std::size_t>(values[1]),
          static_cast<std::size_t>(values[2])};
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, const Geometry& range, bool has_local_size,
                     EventHandle& event) {
  return driver().clEnqueueNDRangeKernel(
      queue, kernel, range.dimensions, as_sizes(range.offset).data(), as_sizes(range.global).data(),
      has_local_size ? as_sizes(range.local).data() : nullptr, 0, nullptr, event.out());
}

cl_int flush_queue_of(cl_event event) {
  const auto queue = try_query<cl_command_queue>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  return queue && *queue != nullptr ? insist(driver().clFlush, *queue) : CL_INVALID_COMMAND_QUEUE;
}

cl_int execution_status(cl_event event) {
  cl_int execution = CL_COMPLETE;
  const cl_int status =
      insist(driver().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof execution, &execution, nullptr);
  return status != CL_SUCCESS ? status : execution;
}

std::optional<DeviceTimes> device_times(cl_event event) {
  const auto stamp = [&](cl_profiling_info which) {
    // A driver without a clock may just number the stamps: rusticl gives 0, 1, 2 and 3.
    constexpr cl_ulong earliest_reading = 16;
    const cl_ulong reading = try_query<cl_ulong>(driver().clGetEventProfilingInfo, event, which).value_or(0);
    return reading < earliest_reading ? 0 : reading;
  };
  const cl_ulong queued = stamp(CL_PROFILING_COMMAND_QUEUED);
  const cl_ulong start = stamp(CL_PROFILING_COMMAND_START);
  const cl_ulong end = stamp(CL_PROFILING_COMMAND_END);
  if (start == 0 || end <= start) return std::nullopt;
  return DeviceTimes{std::min(queued, start), start, end};
}

}  // namespace clslice
