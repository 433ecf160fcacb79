#include "api/submitter.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "engine/range_check.hpp"
#include "engine/resident_worker.hpp"
#include "layer/queues.hpp"

namespace clslice {
namespace {

constexpr std::size_t most_task_bytes = 65536;

struct Retained final : LaunchOwner {
  std::vector<MemoryHandle> memory;
  std::vector<SamplerHandle> samplers;
};

Arguments::Kind stored_kind(Argument::Kind kind) {
  if (kind == Argument::Kind::value) return Arguments::Kind::value;
  return kind == Argument::Kind::local ? Arguments::Kind::size_only : Arguments::Kind::object;
}

/// The two mistakes that drivers accept, and that end in a crash or in a write to the wrong memory.
void check_memory_argument(const Argument& argument, cl_kernel kernel, cl_uint index, const DeviceInfo& device) {
  if (argument.kind() == Argument::Kind::memory) {
    auto* const memory = from_bytes<cl_mem>(argument.bytes());
    if (memory == nullptr || query<cl_context>(driver().clGetMemObjectInfo, memory, CL_MEM_CONTEXT) ==
                                 query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT)) {
      return;
    }
    throw bad_input(CL_INVALID_MEM_OBJECT, "argument {} is of another context; create it in the kernel's", index);
  }

  // A value of a handle's size would be followed as one. Not every driver says what a kernel declares.
  if (argument.kind() != Argument::Kind::value || argument.bytes().size() != sizeof(cl_mem) || device.version < 12)
    return;
  const auto space =
      try_query<cl_uint>(driver().clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER).value_or(0);
  if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
    throw bad_input(CL_INVALID_ARG_VALUE, "argument {} is a plain value; pass a buffer or image, or nullptr", index);
  }
}

/// Sets them on the launch's own kernel object as well, so that the driver finds what is wrong now.
void capture_arguments(Launch& launch, const std::vector<Argument>& arguments) {
  const Kernel& kernel = *launch.kernel;
  if (arguments.size() != kernel.argument_count) {
    throw bad_input(CL_INVALID_KERNEL_ARGS,
                    "it takes {} arguments and was given {}; pass them all to submit, which cannot see what setArg set",
                    kernel.argument_count, arguments.size());
  }
  auto retained = std::make_unique<Retained>();
  for (cl_uint index = 0; index < kernel.argument_count; ++index) {
    check_memory_argument(arguments[index], launch.original.get(), index, kernel.device.info);
    const Argument::Kind kind = arguments[index].kind();
    const Arguments::Entry entry{stored_kind(kind), index, arguments[index].bytes()};
    if (const cl_int status = entry.set_on(launch.original.get()); status != CL_SUCCESS) {
      throw bad_input(status, "argument {}{} was refused with {}; give it the type that the kernel declares", index,
                      kind == Argument::Kind::value ? fmt::format(", a value of {} bytes,", entry.bytes.size()) : "",
                      status_name(status));
    }
    if (kind == Argument::Kind::memory)
      retained->memory.push_back(MemoryHandle::retain(from_bytes<cl_mem>(entry.bytes)));
    if (kind == Argument::Kind::sampler) {
      retained->samplers.push_back(SamplerHandle::retain(from_bytes<cl_sampler>(entry.bytes)));
    }
    launch.arguments.add(entry);
  }
  launch.owner = std::move(retained);
  check_local_memory(kernel, launch.original.get(), launch.arguments);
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

}  // namespace

std::shared_ptr<JobState> Submitter::submit(cl_command_queue queue, cl_kernel kernel, const Extent& offset,
                                            const Extent& global, const Extent& local,
                                            const std::vector<Argument>& arguments, const WaitList& wait_list,
                                            const Claim& claim) {
  if (queue == nullptr)
    throw bad_input(CL_INVALID_COMMAND_QUEUE, "the queue is empty; create one for the device first");
  check_not_empty(kernel);
  const QueueInfo queue_info = describe_queue(queue);
  if (query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) != queue_info.context) {
    throw bad_input(CL_INVALID_CONTEXT, "the kernel and the queue are of different contexts; create both in one");
  }

  const std::vector<cl_event>& events = wait_list.events();
  const EventList waits{static_cast<cl_uint>(events.size()), events.empty() ? nullptr : events.data()};
  Launch launch;
  launch.kernel = kernels_.find(runtime_.device(queue_info.device), kernel);
  launch.has_local_size = local.dimensions() != 0 || launch.kernel->required_local_size;
  Geometry geometry;
  try {
    geometry = checked_geometry(*launch.kernel, raw_range(offset, global, local));
    launch.original =
        make_kernel(query<cl_program>(driver().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), launch.kernel->name);
    capture_arguments(launch, arguments);
    check_wait_list(waits, queue_info.context);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("kernel '{}' cannot run: {}", launch.kernel->name, error.what()),
                error.code());
  }
  // With no thread to build on, the twin is built here, where it does not hold up the program's loop.
  const Count first_slice =
      std::min(launch.kernel->device.info.compute_units, launch.kernel->device.engine.terms().max_groups);
  if (runtime_.is_threadless() && geometry.total_groups() > first_slice) launch.kernel->slicer_for(geometry);

  const layer::OtherCommand command(queue);  // Our calls pass below the layer, which must know of them all the same.
  const bool is_synchronous = launch.kernel->device.profile.flush_blocks && runtime_.may_wait();
  auto job = runtime_.submit(queue_info, std::move(launch), geometry, waits, claim);
  // Such a driver has no thread of its own and no locks, so the caller's next call must not overlap our slices.
  if (is_synchronous) job->wait_until(std::nullopt);
  return job;
}

std::shared_ptr<ResidentWorker> Submitter::make_worker(cl_device_id device, cl_kernel kernel, const WorkerSpec& spec,
                                                       const std::vector<Argument>& arguments) {
  if (device == nullptr) throw bad_input(CL_INVALID_DEVICE, "the device is empty");
  check_not_empty(kernel);
  Launch launch;
  launch.kernel = kernels_.find(runtime_.device(device), kernel);
  MemoryHandle records;
  try {
    if (spec.task_bytes == 0 || spec.task_bytes > most_task_bytes) {
      throw bad_input("a task's record of {} bytes is out of range; give 1 to {}", spec.task_bytes, most_task_bytes);
    }
    if (arguments.size() + 1 != launch.kernel->argument_count) {
      throw bad_input(CL_INVALID_KERNEL_ARGS,
                      "it takes {} arguments and was given {}; pass all but the first, which is the records",
                      launch.kernel->argument_count, arguments.size());
    }
    checked_geometry(*launch.kernel, raw_range({}, spec.task_items, spec.task_items));
    launch.original =
        make_kernel(query<cl_program>(driver().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), launch.kernel->name);
    records = make_buffer(query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT),
                          ResidentWorker::most_tasks(spec.task_bytes) * spec.task_bytes);
    std::vector<Argument> all = {records.get()};
    all.insert(all.end(), arguments.begin(), arguments.end());
    capture_arguments(launch, all);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("kernel '{}' cannot run tasks: {}", launch.kernel->name, error.what()),
                error.code());
  }

  auto worker = std::make_shared<ResidentWorker>(runtime_, std::move(launch), std::move(records), spec);
  const std::lock_guard lock(workers_mutex_);
  workers_.erase(std::remove_if(workers_.begin(), workers_.end(), [](const auto& known) { return known.expired(); }),
                 workers_.end());
  workers_.push_back(worker);
  return worker;
}

void Submitter::close_workers() {
  const std::lock_guard lock(workers_mutex_);
  for (const auto& known : workers_) {
    if (const auto worker = known.lock()) worker->close();
  }
}

}  // namespace clslice
