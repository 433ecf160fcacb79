#include "api/submitter.hpp"

#include <algorithm>

#include "api/resident_worker.hpp"
#include "command/launch_shape.hpp"
#include "core/errors.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "intake/queue_record.hpp"
#include "intake/range_check.hpp"
#include "intake/transfer_check.hpp"
#include "verify/verification.hpp"

namespace clslice {
namespace {

constexpr std::size_t most_task_bytes = 65536;

Arguments::Entry entry_of(const Argument& argument, cl_uint index) {
  const std::string& bytes = argument.bytes();
  if (argument.kind() == Argument::Kind::local) return {Arguments::Kind::size_only, index, bytes, ArgumentType::local};
  if (argument.kind() == Argument::Kind::value) {
    return {Arguments::Kind::value, index, bytes,
            argument.number() == Argument::Number::integer    ? ArgumentType::integer
            : argument.number() == Argument::Number::floating ? ArgumentType::floating
                                                              : ArgumentType::plain};
  }
  auto* const handle = from_bytes<void*>(bytes);
  if (argument.kind() == Argument::Kind::sampler)
    return {Arguments::Kind::sampler, index, bytes, handle != nullptr ? ArgumentType::sampler : ArgumentType::unknown};
  return {Arguments::Kind::memory, index, bytes,
          handle != nullptr ? type_of_memory(static_cast<cl_mem>(handle)) : ArgumentType::unknown};
}

/// Drivers accept memory of another context, and then crash or write to the wrong memory.
void check_context(const Arguments::Entry& argument, cl_kernel kernel) {
  auto* const memory = argument.kind == Arguments::Kind::memory ? from_bytes<cl_mem>(argument.bytes) : nullptr;
  if (memory == nullptr || query<cl_context>(driver().clGetMemObjectInfo, memory, CL_MEM_CONTEXT) ==
                               query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT)) {
    return;
  }
  throw bad_input(CL_INVALID_MEM_OBJECT, "argument {} is of another context; create it in the kernel's",
                  argument.index);
}

/// Also sets them on the launch's own kernel object, so that the driver reports any error now.
void capture_arguments(Launch& launch, const std::vector<Argument>& arguments, const DeviceInfo& device) {
  const KernelInfo& kernel = launch.kernel->info;
  if (arguments.size() != kernel.argument_count) {
    throw bad_input(CL_INVALID_KERNEL_ARGS,
                    "it takes {} arguments and was given {}; pass them all to submit, which cannot see what setArg set",
                    kernel.argument_count, arguments.size());
  }
  for (cl_uint index = 0; index < kernel.argument_count; ++index)
    launch.arguments.add(entry_of(arguments[index], index));
  launch.begin_check(Checking::all);
  launch.arguments.for_each([&](const Arguments::Entry& entry) {
    check_context(entry, launch.original.get());
    const cl_int status = entry.set_on(launch.original.get());
    if (status == CL_SUCCESS) return;
    throw bad_input(
        status, "argument {}{} was refused with {}; give it the type that the kernel declares", entry.index,
        entry.kind == Arguments::Kind::value ? fmt::format(", a value of {} bytes,", entry.bytes.size()) : "",
        status_name(status));
  });
  launch.pins = Pins(launch.arguments);
  check_local_memory(device, launch.original.get(), launch.arguments);
}

void check_not_empty(cl_kernel kernel) {
  if (kernel == nullptr) {
    throw bad_input(CL_INVALID_KERNEL,
                    "the kernel is empty, as it is after a failed build or a wrong name; clslice::build gives the log");
  }
}

RawRange raw_range(const Extent& offset, const Extent& global, const Extent& local) {
  for (const auto& [name, extent] : {std::pair("offset", &offset), std::pair("local size", &local)}) {
    if (global.dimensions() == 0 || extent->dimensions() == 0 || extent->dimensions() == global.dimensions()) continue;
    throw bad_input(CL_INVALID_WORK_DIMENSION, "the {} has {} dimensions and the global size {}; give them the same",
                    name, extent->dimensions(), global.dimensions());
  }
  return {global.dimensions(), offset.data(), global.data(), local.data()};
}

QueueInfo checked_queue(cl_command_queue queue) {
  if (queue == nullptr)
    throw bad_input(CL_INVALID_COMMAND_QUEUE, "the queue is empty; create one for the device first");
  return describe_queue(queue);
}

EventList event_list(const WaitList& wait_list) {
  const std::vector<cl_event>& events = wait_list.events();
  return {static_cast<cl_uint>(events.size()), events.empty() ? nullptr : events.data()};
}

/// With no thread to build on, a twin is built at the submit, where it does not hold up the program's loop.
void build_twin_now(Kernel& kernel, const LaunchShape& shape, const Constraints& constraints) {
  if (kernel.wants_suspension(shape, constraints)) kernel.traits()->suspender_for(shape.geometry);
  if (shape.geometry.total_groups() > std::min(kernel.device.info.compute_units, constraints.limits.max_groups) &&
      !kernel.costs.is_plainly_small(shape.signature, shape.longest, constraints.limits)) {
    kernel.traits()->slicer_for(shape.geometry, shape.loses_by_rows);
  }
}

bool is_unset_user_event(cl_event event) {
  return query<cl_command_type>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER &&
         execution_status(event) > CL_COMPLETE;
}

}  // namespace

std::shared_ptr<JobState> Submitter::submit(cl_command_queue queue, cl_kernel kernel, const Extent& offset,
                                            const Extent& global, const Extent& local,
                                            const std::vector<Argument>& arguments, const WaitList& wait_list,
                                            const Rank& rank) {
  const QueueInfo queue_info = checked_queue(queue);
  check_not_empty(kernel);
  if (query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) != queue_info.context) {
    throw bad_input(CL_INVALID_CONTEXT, "the kernel and the queue are of different contexts; create both in one");
  }

  Device& device = runtime_.device(queue_info.device);
  Launch launch;
  launch.kernel = programs_.kernel(device, kernel);
  const KernelInfo& info = launch.kernel->info;
  launch.has_local_size = local.dimensions() != 0 || info.required_local_size;
  Geometry geometry;
  try {
    geometry = checked_geometry(info, device.setup, raw_range(offset, global, local));
    launch.original = make_kernel(query<cl_program>(driver().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), info.name);
    capture_arguments(launch, arguments, device.setup.info);
    check_wait_list(event_list(wait_list), queue_info.context);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("kernel '{}' cannot run: {}", info.name, error.what()), error.code());
  }
  const Geometry given = geometry;
  const Constraints constraints = device.scheduler.constraints();
  if (const KernelTraits* traits = launch.kernel->traits(); traits != nullptr) {
    const LaunchShape shape = shape_of(launch, geometry, constraints.budget);
    geometry = shape.geometry;
    if (traits->may_suspend) launch.kernel->costs.count_launch(std::chrono::steady_clock::now());
    if (runtime_.is_threadless()) build_twin_now(*launch.kernel, shape, constraints);
  }

  return hold(queue_info, verified_request(std::move(launch), given, device), geometry, event_list(wait_list), rank);
}

std::shared_ptr<JobState> Submitter::submit(cl_command_queue queue, const Transfer& transfer, const WaitList& wait_list,
                                            const Rank& rank) {
  const QueueInfo queue_info = checked_queue(queue);
  Device& device = runtime_.device(queue_info.device);
  TransferKind& kind = device.transfers(transfer.type);
  Transfer checked;
  try {
    checked = checked_transfer(transfer, queue_info);
    check_wait_list(event_list(wait_list), queue_info.context);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("the transfer {} cannot run: {}", kind.name, error.what()), error.code());
  }
  return hold(queue_info, transfer_request(checked, kind, device.queues_in(queue_info.context)), blocks_of(checked),
              event_list(wait_list), rank);
}

std::shared_ptr<JobState> Submitter::hold(const QueueInfo& queue, std::unique_ptr<Request> request,
                                          const Geometry& geometry, EventList wait_list, const Rank& rank) {
  // The caller may be the thread that has to set such an event.
  const bool may_wait = runtime_.may_wait() && std::none_of(wait_list.begin(), wait_list.end(), is_unset_user_event);
  const OtherCommand command(Queues::get().find(queue.id));
  const std::shared_ptr<ProgramQueue> order = runtime_.unwatched_queue(queue);
  const bool cascades = runtime_.cascades();
  const std::shared_ptr<QueueJobs> jobs = jobs_.of(queue.id, cascades);
  ProgramQueue::Holding holding{wait_list, ProgramQueue::Holding::Event::user, may_wait, {}, rank, jobs.get()};
  holding.cascades = cascades;
  if (cascades) holding.awaited = jobs_.named_by(wait_list);
  const ProgramQueue::Held held = order->hold(std::move(request), geometry, std::move(holding));
  if (cascades) jobs_.add(held.job);
  if (held.must_wait) held.job->wait_until(std::nullopt);
  return held.job;
}

std::shared_ptr<ResidentWorker> Submitter::make_worker(cl_device_id device, cl_kernel kernel, const WorkerSpec& spec,
                                                       const std::vector<Argument>& arguments) {
  if (device == nullptr) throw bad_input(CL_INVALID_DEVICE, "the device is empty");
  check_not_empty(kernel);
  Launch launch;
  Device& its_device = runtime_.device(device);
  launch.kernel = programs_.kernel(its_device, kernel);
  const KernelInfo& info = launch.kernel->info;
  MemoryHandle records;
  try {
    if (spec.task_bytes == 0 || spec.task_bytes > most_task_bytes) {
      throw bad_input("a task's record of {} bytes is out of range; give 1 to {}", spec.task_bytes, most_task_bytes);
    }
    if (arguments.size() + 1 != info.argument_count) {
      throw bad_input(CL_INVALID_KERNEL_ARGS,
                      "it takes {} arguments and was given {}; pass all but the first, which is the records",
                      info.argument_count, arguments.size());
    }
    checked_geometry(info, its_device.setup, raw_range({}, spec.task_items, spec.task_items));
    launch.original = make_kernel(query<cl_program>(driver().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), info.name);
    records = make_buffer(query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT),
                          TaskWork::most_tasks(spec.task_bytes) * spec.task_bytes);
    std::vector<Argument> all = {records.get()};
    all.insert(all.end(), arguments.begin(), arguments.end());
    capture_arguments(launch, all, its_device.setup.info);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("kernel '{}' cannot run tasks: {}", info.name, error.what()), error.code());
  }

  const auto work =
      std::make_shared<TaskWork>(std::move(launch), std::move(records), spec, its_device.scheduler.link());
  const std::lock_guard lock(workers_mutex_);
  workers_.erase(std::remove_if(workers_.begin(), workers_.end(), [](const auto& known) { return known.expired(); }),
                 workers_.end());
  workers_.push_back(work);
  return std::make_shared<ResidentWorker>(runtime_, its_device, work);
}

void Submitter::cancel(cl_command_queue queue) { jobs_.of(checked_queue(queue).id)->cancel_all(); }

void Submitter::close_workers() {
  const std::lock_guard lock(workers_mutex_);
  for (const auto& known : workers_) {
    if (const auto work = known.lock()) work->close(runtime_.is_abandoned());
  }
}

}  // namespace clslice
