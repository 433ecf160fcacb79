// Which route each of the program's launches takes.

#include <algorithm>

#include "command/launch.hpp"
#include "core/errors.hpp"
#include "intake/range_check.hpp"
#include "layer/devices.hpp"
#include "layer/exit.hpp"
#include "layer/kernels.hpp"
#include "layer/queues.hpp"
#include "layer/routes.hpp"

namespace clslice::layer {
namespace {

struct LaunchCall {
  Call call;
  cl_command_type type;
  cl_kernel kernel;
  RawRange range;
};

std::optional<Duration> known_cost(const KernelRecord& record, Kernel& kernel, const Geometry& geometry, Device& device,
                                   Time now) {
  const Observers& observers = device.setup.observers;
  if (std::any_of(observers.begin(), observers.end(), [](const auto& one) { return one->needs_every_launch(); }))
    return std::nullopt;
  Signature signature(geometry);
  record.for_each_argument([&](const Arguments::Entry& argument) { add_scalar(signature, argument); });
  return kernel.costs.cost_as_one_slice(signature, device.scheduler.constraints(), now);
}

/// Throws, having enqueued nothing, if the launch looks wrong.
cl_int route_launch(const LaunchCall& given, QueueRecord& queue, KernelRecord& record,
                    const std::shared_ptr<Kernel>& kernel) {
  Device& device = queue.queue.device;
  const KernelInfo& info = kernel->info;
  if (!record.has_all_arguments()) throw bad_input("one of its arguments was not seen to be set");
  const Geometry geometry = checked_geometry(info, device.setup, given.range);
  if (geometry.total_groups() == 0) return pass_through(given.call);

  const Time now = std::chrono::steady_clock::now();
  const std::optional<Duration> cost = known_cost(record, *kernel, geometry, device, now);
  if (const std::optional<cl_int> status = send_if_short(given.call, queue, info.name, cost, now)) return *status;

  Launch launch{
      kernel, record.private_copy(info.name), {}, {}, given.range.local != nullptr || info.required_local_size};
  record.for_each_argument([&](const Arguments::Entry& argument) { launch.arguments.add(argument); });
  launch.arguments.shrink_to_fit();
  check_local_memory(device.setup.info, given.kernel, launch.arguments);
  launch.pins = Pins(launch.arguments);
  return hold_in_place(given.call, given.type, queue, launch_request(std::move(launch)), geometry);
}

/// Whatever we cannot vouch for goes to the driver, which then returns its own error, or runs the launch whole.
cl_int enqueue_launch(const LaunchCall& given) {
  std::shared_ptr<Kernel> kernel;
  std::string doubt;
  try {
    const std::shared_ptr<KernelRecord> record = Kernels::get().find(given.kernel);
    if (record && given.call.is_well_formed() && runtime() != nullptr && !has_unseen_arguments()) {
      const std::shared_ptr<QueueRecord> queue = queue_record(given.call.queue);
      if (!queue->is_exempt && record->context == queue->queue.info.context) {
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
  const auto forward = [&] {
    return driver().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
  };
  return enqueue_launch({{queue, {waits, wait_list}, event, Blocking::no, std::cref(forward)},
                         CL_COMMAND_NDRANGE_KERNEL,
                         kernel,
                         {dimensions, offset, global, local}});
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  constexpr std::size_t one = 1;
  const auto forward = [&] { return driver().clEnqueueTask(queue, kernel, waits, wait_list, event); };
  return enqueue_launch({{queue, {waits, wait_list}, event, Blocking::no, std::cref(forward)},
                         CL_COMMAND_TASK,
                         kernel,
                         {1, nullptr, &one, &one}});
}

}  // namespace

void hook_launches(DriverTable& table) {
  hook(table.clEnqueueNDRangeKernel, enqueue_kernel);
  hook(table.clEnqueueTask, enqueue_task);
}

}  // namespace clslice::layer
