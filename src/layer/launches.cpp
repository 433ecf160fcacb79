// Which route each of the program's launches takes.

#include "layer/launches.hpp"

#include <algorithm>

#include "command/launch_shape.hpp"
#include "core/errors.hpp"
#include "layer/exit.hpp"
#include "layer/extensions.hpp"
#include "layer/kernels.hpp"
#include "layer/queues.hpp"
#include "layer/routes.hpp"
#include "layer/scope.hpp"
#include "layer/suggested_sizes.hpp"
#include "verify/verification.hpp"

namespace clslice::layer {
namespace {

struct LaunchCall {
  Call call;
  cl_command_type type;
  cl_kernel kernel;
  RawRange range;

  /// As Call::forward, with another place for the event. Give it a std::cref.
  std::function<cl_int(cl_event*)> enqueue;

  bool is_job = false;  ///< It comes from enqueue_job.
};

bool must_hold_every_launch(const Device& device) {
  const Observers& observers = device.setup.observers;
  return std::any_of(observers.begin(), observers.end(), [](const auto& one) { return one->needs_every_launch(); });
}

/// Returns nothing if the launch has to be held.
std::optional<cl_int> send_launch_if_short(const LaunchCall& given, QueueRecord& queue, const KernelRecord& record,
                                           const std::shared_ptr<Kernel>& kernel, const Geometry& geometry,
                                           bool has_local_size) {
  Device& device = queue.queue.device;
  if (kernel->traits() == nullptr) return std::nullopt;
  const Time now = std::chrono::steady_clock::now();
  if (kernel->traits()->may_suspend) kernel->costs.count_launch(now);
  if (must_hold_every_launch(device) || is_due_for_verification(*kernel)) return std::nullopt;
  const Constraints constraints = device.scheduler.constraints();
  PlainArguments arguments(kernel->info);
  record.for_each_argument([&](const Arguments::Entry& argument) { arguments.add(argument); });
  const LaunchShape shape = shape_of(*kernel, geometry, has_local_size, arguments, constraints.budget);
  const std::optional<Duration> cost =
      kernel->wants_suspension(shape, constraints)
          ? std::nullopt
          : kernel->costs.cost_as_one_slice(shape.signature, shape.longest, constraints, now);
  if (!Caution::may_jump(shape.longest, constraints.budget))
    return send_if_short(given.call, queue, kernel->info.name, cost, now);

  const auto forward_and_watch = [&] {
    EventHandle own;
    const cl_int status = given.enqueue(given.call.event != nullptr ? given.call.event : own.out());
    if (status != CL_SUCCESS) return status;
    quietly([&] {
      device.watch.add({given.call.queue, own ? std::move(own) : EventHandle::retain(*given.call.event), kernel, *cost,
                        constraints.budget, queue.queue.hold_in_front()});
    });
    return status;
  };
  Call watched = given.call;
  watched.forward = std::cref(forward_and_watch);
  return send_if_short(watched, queue, kernel->info.name, cost, now);
}

/// Throws, having enqueued nothing, if the launch looks wrong.
cl_int route_launch(const LaunchCall& given, QueueRecord& queue, KernelRecord& record,
                    const std::shared_ptr<Kernel>& kernel) {
  Device& device = queue.queue.device;
  const KernelInfo& info = kernel->info;
  record.check_all_are_set();
  RawRange range = given.range;
  const bool may_see_groups = kernel->traits() == nullptr || !kernel->traits()->ignores_groups;
  const auto suggested =
      range.local == nullptr && may_see_groups ? suggested_local_size(queue.queue, given.kernel, range) : std::nullopt;
  if (suggested) range.local = suggested->data();
  const Geometry geometry = checked_geometry(info, device.setup, range);
  if (geometry.total_groups() == 0) return pass_through(given.call);

  const bool has_local_size = range.local != nullptr || info.required_local_size;
  const std::optional<cl_int> status =
      given.is_job ? std::nullopt : send_launch_if_short(given, queue, record, kernel, geometry, has_local_size);
  if (status) return *status;

  Launch launch{kernel, record.private_copy(info.name), {}, {}, has_local_size};
  record.for_each_argument([&](const Arguments::Entry& argument) { launch.arguments.add(argument); });
  launch.arguments.shrink_to_fit();
  if (given.is_job) settled_parameters(*kernel);
  launch.begin_check(given.is_job ? Checking::all : Checking::handles);
  check_local_memory(device.setup.info, given.kernel, launch.arguments);
  launch.pins = Pins(launch.arguments);
  return hold_in_place(given.call, given.type, queue, verified_request(std::move(launch), geometry, device), geometry);
}

/// Anything that we cannot validate goes to the driver, which then returns its own error, or runs the launch whole.
cl_int enqueue_launch(const LaunchCall& given) {
  std::shared_ptr<Kernel> kernel;
  std::string doubt;
  try {
    const std::shared_ptr<KernelRecord> record = Kernels::get().find(given.kernel);
    if (record && given.call.is_well_formed() && !is_left_alone(given.call.queue) && runtime() != nullptr &&
        !must_leave_alone() && !has_unseen_arguments()) {
      const std::shared_ptr<QueueRecord> queue = queue_record(given.call.queue);
      if (!is_left_to_driver(*queue) && record->context == queue->queue.info.context) {
        watch_for_exit();
        kernel = record->on(queue->queue.device);
        return route_launch(given, *queue, *record, kernel);
      }
    }
  } catch (const std::exception& error) {
    quietly([&] { doubt = error.what(); });
  }

  const cl_int status = pass_through(given.call);
  if (status == CL_SUCCESS && kernel) {
    quietly([&] { kernel->warnings.warn_once(Warning::runs_whole, "runs whole and unpaced: " + doubt); });
  }
  return status;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                      const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* wait_list,
                      cl_event* event) {
  const auto enqueue = [&](cl_event* its_event) {
    return driver().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list,
                                           its_event);
  };
  const auto forward = [&] { return enqueue(event); };
  return enqueue_launch({{queue, {waits, wait_list}, event, Blocking::no, std::cref(forward)},
                         CL_COMMAND_NDRANGE_KERNEL,
                         kernel,
                         {dimensions, offset, global, local},
                         std::cref(enqueue)});
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  constexpr std::size_t one = 1;
  const auto enqueue = [&](cl_event* its_event) {
    return driver().clEnqueueTask(queue, kernel, waits, wait_list, its_event);
  };
  const auto forward = [&] { return enqueue(event); };
  return enqueue_launch({{queue, {waits, wait_list}, event, Blocking::no, std::cref(forward)},
                         CL_COMMAND_TASK,
                         kernel,
                         {1, nullptr, &one, &one},
                         std::cref(enqueue)});
}

}  // namespace

cl_int enqueue_job(cl_command_queue queue, cl_kernel kernel, const RawRange& range, EventList wait_list,
                   cl_event* event) {
  if (queue == nullptr) throw bad_input(CL_INVALID_COMMAND_QUEUE, "the queue is null");
  const std::shared_ptr<KernelRecord> record = required_kernel(kernel);
  const auto forward = [&] {
    return driver().clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(range.dimensions), range.offset,
                                           range.global, range.local, wait_list.size, wait_list.events, event);
  };
  const LaunchCall given{
      {queue, wait_list, event, Blocking::no, std::cref(forward)}, CL_COMMAND_NDRANGE_KERNEL, kernel, range, {}, true};
  if (!given.call.is_well_formed())
    throw bad_input(CL_INVALID_EVENT_WAIT_LIST, "the wait list must be null if and only if its length is 0");
  if (has_unseen_arguments()) return pass_through(given.call);  // The program has been warned.

  const std::shared_ptr<QueueRecord> its_queue = queue_record(queue);
  if (record->context != its_queue->queue.info.context)
    throw bad_input(CL_INVALID_CONTEXT, "the kernel and the queue are of different contexts; create both in one");
  watch_for_exit();
  const std::shared_ptr<Kernel> known = record->on(its_queue->queue.device);
  try {
    return route_launch(given, *its_queue, *record, known);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("kernel '{}' cannot run: {}", known->info.name, error.what()), error.code());
  }
}

void hook_launches(DriverTable& table) {
  hook(table.clEnqueueNDRangeKernel, enqueue_kernel);
  hook(table.clEnqueueTask, enqueue_task);
}

}  // namespace clslice::layer
