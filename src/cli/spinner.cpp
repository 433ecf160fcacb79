#include "cli/spinner.hpp"

#include <algorithm>
#include <thread>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "embedded/spin.hpp"

namespace clslice::cli {
namespace {

constexpr Count preferred_group_size = 64;
constexpr cl_uint most_rounds = 1U << 24U;
constexpr Duration patience_for_launch{20'000};

std::optional<Duration> running_time(const EventHandle& event) {
  const auto times = device_times(event.get());
  return times ? std::optional(times->running_time()) : std::nullopt;
}

}  // namespace

Spinner::Spinner(const DeviceInfo& device, Duration group_time)
    : device_id(device.id),
      context(ContextHandle::create("creating a context", driver().clCreateContext, nullptr, 1U, &device_id, nullptr,
                                    nullptr)),
      queue(make_queue(CL_QUEUE_PROFILING_ENABLE)),
      sink(MemoryHandle::create("creating a buffer", driver().clCreateBuffer, context.get(),
                                cl_mem_flags{CL_MEM_WRITE_ONLY}, sizeof(cl_float), nullptr)) {
  const ProgramHandle program = program_from_source(context.get(), embedded::spin);
  check_build(driver().clBuildProgram(program.get(), 1, &device_id, "", nullptr, nullptr), program.get(), device_id);
  kernel = make_kernel(program.get(), "spin");
  cl_mem memory = sink.get();
  check(driver().clSetKernelArg(kernel.get(), 1, sizeof memory, &memory), "setting a kernel argument");
  group_size = std::min<Count>(preferred_group_size, query<std::size_t>(driver().clGetKernelWorkGroupInfo, kernel.get(),
                                                                        device_id, CL_KERNEL_WORK_GROUP_SIZE));

  empty_launch = best_time(1, 0);
  while (rounds < most_rounds && best_time(1, rounds) - empty_launch < group_time * 0.7) rounds *= 2;
}

QueueHandle Spinner::make_queue(cl_command_queue_properties properties) const {
  return QueueHandle::create("creating a queue", driver().clCreateCommandQueue, context.get(), device_id, properties);
}

EventHandle Spinner::start(Count groups, cl_uint its_rounds, cl_command_queue on) const {
  check(driver().clSetKernelArg(kernel.get(), 0, sizeof its_rounds, &its_rounds), "setting a kernel argument");
  const Geometry range{1, {0, 0, 0}, {groups * group_size, 1, 1}, {group_size, 1, 1}};
  EventHandle event;
  if (on == nullptr) on = queue.get();
  check(enqueue_range(on, kernel.get(), range, true, event), "launching a test kernel");
  check(driver().clFlush(on), "flushing a test kernel");
  return event;
}

void Spinner::run_stream(Count kernels) const {
  const cl_uint no_rounds = 0;
  const auto items = static_cast<std::size_t>(group_size);
  check(driver().clSetKernelArg(kernel.get(), 0, sizeof no_rounds, &no_rounds), "setting a kernel argument");
  for (Count i = 1; i < kernels; ++i) {
    check(driver().clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &items, &items, 0, nullptr, nullptr),
          "launching a test kernel");
  }
  wait_for(start(1, 0));
}

Spinner::Timing Spinner::time(Count groups, cl_uint its_rounds) const {
  const auto before = std::chrono::steady_clock::now();
  const EventHandle event = start(groups, its_rounds);
  wait_for(event);
  return {std::chrono::steady_clock::now() - before, running_time(event)};
}

Duration Spinner::best_time(Count groups, cl_uint its_rounds) const {
  Duration best = Duration::max();
  for (int run = 0; run < 7; ++run) best = std::min(best, time(groups, its_rounds).host);
  return best;
}

void wait_for(const EventHandle& event, Duration pause) {
  const auto deadline = std::chrono::steady_clock::now() + patience_for_launch;
  cl_int status = CL_COMPLETE;
  while ((status = execution_status(event.get())) > CL_COMPLETE) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw failure(0, "a test kernel did not end within {}", to_text(patience_for_launch));
    }
    // With no pause it spins. Yielding would give any background process a whole time slice.
    std::this_thread::sleep_for(pause);
  }
  check(status, "running a test kernel");
}

ClockVerdict test_clock(const Spinner& spinner) {
  // The host also sees the launch and its own delays, so the device's time may be shorter, but not always far shorter.
  Duration shortest_host = Duration::max();
  Duration longest_device{};
  for (int run = 0; run < 15; ++run) {
    const Spinner::Timing timing = spinner.time(1, spinner.rounds);
    if (!timing.device) return {false, "the driver gives no profiling times"};
    if (*timing.device > timing.host * 1.1 + Duration(0.1)) {
      return {false, fmt::format("the driver gave {} for a kernel that the host saw end in {}", to_text(*timing.device),
                                 to_text(timing.host))};
    }
    shortest_host = std::min(shortest_host, timing.host);
    longest_device = std::max(longest_device, *timing.device);
  }
  if (longest_device < (shortest_host - spinner.empty_launch) / 3) {
    return {false, fmt::format("the driver gave at most {} for a kernel that takes {}", to_text(longest_device),
                               to_text(shortest_host))};
  }

  // A driver that times whole batches gives each kernel of one the time of them all.
  const auto before = std::chrono::steady_clock::now();
  std::vector<EventHandle> events(4);
  for (EventHandle& event : events) event = spinner.start(1, spinner.rounds);
  wait_for(events.back());
  const Duration host = std::chrono::steady_clock::now() - before;
  Duration sum{};
  for (const EventHandle& event : events) sum += running_time(event).value_or(Duration{});
  if (sum > host * 1.5) return {false, "the times of kernels that are queued together overlap"};
  return {true, "its profiling times agree with the host's clock"};
}

}  // namespace clslice::cli
