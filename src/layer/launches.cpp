// Where each of the program's launches goes: to the engine, paced to the driver, or to the driver untouched.

#include <algorithm>

#include "core/errors.hpp"
#include "engine/range_check.hpp"
#include "layer/devices.hpp"
#include "layer/events.hpp"
#include "layer/exit.hpp"
#include "layer/kernels.hpp"
#include "layer/pins.hpp"
#include "layer/queues.hpp"

namespace clslice::layer {
namespace {

/// An enqueue as the program made it.
struct Request {
  cl_command_type type;
  cl_command_queue queue;
  cl_kernel kernel;
  RawRange range;
  EventList wait_list;
  cl_event* event;

  cl_int forward() const {
    if (type == CL_COMMAND_TASK) return driver().clEnqueueTask(queue, kernel, wait_list.size, wait_list.events, event);
    return driver().clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(range.dimensions), range.offset,
                                           range.global, range.local, wait_list.size, wait_list.events, event);
  }

  /// The same, outside the queue's Stream.
  cl_int pass_by() const {
    const OtherCommand command(queue);
    return forward();
  }
};

class PendingLaunch final : public LaunchOwner {
 public:
  PendingLaunch(const Arguments& arguments, std::shared_ptr<QueueRecord> queue)
      : pins_(arguments), queue_(std::move(queue)) {}

  void launch_failed(const Error& error) override {
    // What the program's own event has cancelled is no news to it.
    if (error.code() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return;
    queue_->has_unreported_failure = true;
    queue_->stream.device.warn(error.what());
  }

 private:
  Pins pins_;
  std::shared_ptr<QueueRecord> queue_;
};

cl_int hold_launch(const Request& request, const std::shared_ptr<QueueRecord>& queue, KernelRecord& record,
                   const std::shared_ptr<Kernel>& kernel, const Geometry& geometry) {
  check_wait_list(request.wait_list, record.context);

  Launch launch{kernel, record.private_copy(kernel->name), {}, request.range.local != nullptr, {}};
  launch.has_local_size |= kernel->required_local_size.has_value();
  record.for_each_argument([&](const Arguments::Entry& argument) { launch.arguments.add(argument); });
  launch.arguments.shrink_to_fit();
  check_local_memory(*kernel, request.kernel, launch.arguments);
  launch.owner = std::make_unique<PendingLaunch>(launch.arguments, queue);

  // Nothing may throw once the launch is with the engine, or it would be forwarded too and run twice.
  EventHandle event;
  std::shared_ptr<JobState> job = queue->stream.hold(std::move(launch), geometry, request.wait_list, &event);
  if (request.event == nullptr) return CL_SUCCESS;
  quietly([&] {
    Events::get().add(event.get(), std::make_shared<EventRecord>(EventRecord{std::move(job), request.type}));
  });
  *request.event = event.release();
  return CL_SUCCESS;
}

/// Throws, having enqueued nothing, if the launch looks wrong.
cl_int route_launch(const Request& request, const std::shared_ptr<QueueRecord>& queue, KernelRecord& record,
                    const std::shared_ptr<Kernel>& kernel) {
  Stream& stream = queue->stream;
  const Geometry geometry = checked_geometry(*kernel, request.range);
  if (geometry.total_groups() == 0) return request.pass_by();
  if (has_unseen_commands()) {
    stream.other_command_begins();
    stream.other_command_is_enqueued();
  }

  const Time now = std::chrono::steady_clock::now();
  Signature signature(geometry);
  record.for_each_argument([&](const Arguments::Entry& argument) { add_scalar(signature, argument); });
  const Observers& observers = stream.device.observers;
  const bool is_watched =
      std::any_of(observers.begin(), observers.end(), [](const auto& one) { return one->needs_every_launch(); });
  const std::optional<Duration> cost = is_watched ? std::nullopt : stream.short_cost(*kernel, signature, now);
  if (!cost) return hold_launch(request, queue, record, kernel, geometry);

  const cl_int status = stream.pace(*cost, request.wait_list, now, [&] { return request.forward(); });
  if (status == CL_SUCCESS) {
    for (const auto& observer : observers) observer->launched_directly(*kernel, *cost);
  }
  return status;
}

/// Whatever we cannot vouch for goes to the driver, which then returns its own error, or runs the launch whole.
cl_int enqueue(const Request& request) {
  std::shared_ptr<Kernel> kernel;
  std::string doubt;
  try {
    const std::shared_ptr<KernelRecord> record = Kernels::get().find(request.kernel);
    const bool is_well_formed =
        request.queue != nullptr && (request.wait_list.size == 0) == (request.wait_list.events == nullptr);
    if (record && is_well_formed && runtime() != nullptr && !has_unseen_arguments()) {
      const std::shared_ptr<QueueRecord> queue = queue_record(request.queue);
      if (!queue->is_exempt && record->context == queue->stream.queue.context) {
        watch_for_exit();
        kernel = record->on(queue->stream.device);
        if (!record->has_all_arguments()) throw bad_input("one of its arguments was not seen to be set");
        return route_launch(request, queue, *record, kernel);
      }
    }
  } catch (const std::exception& error) {
    quietly([&] { doubt = error.what(); });
  }

  const cl_int status = request.pass_by();
  if (status == CL_SUCCESS && kernel) {
    quietly([&] { kernel->warn_once(Kernel::Warning::runs_whole, "runs whole and unpaced: " + doubt); });
  }
  return status;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                     const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* wait_list,
                     cl_event* event) {
  return enqueue(
      {CL_COMMAND_NDRANGE_KERNEL, queue, kernel, {dimensions, offset, global, local}, {waits, wait_list}, event});
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  constexpr std::size_t one = 1;
  return enqueue({CL_COMMAND_TASK, queue, kernel, {1, nullptr, &one, &one}, {waits, wait_list}, event});
}

}  // namespace

void hook_launches(DriverTable& table) {
  hook(table.clEnqueueNDRangeKernel, enqueue_range);
  hook(table.clEnqueueTask, enqueue_task);
}

}  // namespace clslice::layer
