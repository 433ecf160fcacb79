#include "layer/observing.hpp"

#include <map>

#include "driver/query.hpp"
#include "driver/transfer.hpp"
#include "layer/answer.hpp"
#include "layer/call_of.hpp"
#include "layer/command_timer.hpp"
#include "layer/layer.hpp"
#include "report/outputs.hpp"

namespace clslice::layer {
namespace {

/// Profiling is the one thing that is asked of the driver beyond what the program asked, and the program cannot tell.
struct ObservedQueue {
  const DeviceSetup& device;
  bool is_out_of_order;
  bool hides_profiling;
  std::vector<cl_queue_properties> given;  ///< The program's list of properties, if it gave one.
};

using ObservedQueues = Registry<cl_command_queue, ObservedQueue>;

/// Null if the options are bad, of which the user has been told. Throws Error.
const DeviceSetup* observed_device(cl_device_id id) {
  struct Devices {
    std::mutex mutex;
    std::map<cl_device_id, DeviceSetup> setups;
  };
  // The runtime only reads the options. It is given no device, so it starts no thread.
  if (runtime() == nullptr) return nullptr;
  auto& devices = forever<Devices>();
  const std::lock_guard lock(devices.mutex);
  if (const auto known = devices.setups.find(id); known != devices.setups.end()) return &known->second;

  const Options& options = first_options();
  const DeviceInfo info = describe_device(id);
  const Profile profile = options.profile ? named_profile(*options.profile) : choose_profile(info);
  const DeviceSetup& setup =
      devices.setups.emplace(id, DeviceSetup{info, profile, options, observers_of_observed(info)}).first->second;
  const Duration budget = options.budget.value_or(profile.options.budget.value_or(default_budget));
  setup.tell(&Observer::allowance_changed, Allowance{budget, 1, Priority::normal, budget});
  return &setup;
}

/// Throws Error.
std::shared_ptr<ObservedQueue> describe_observed(cl_command_queue queue, bool hides_profiling,
                                                 std::vector<cl_queue_properties> given) {
  const QueueInfo info = describe_queue(queue);
  const DeviceSetup* device = observed_device(info.device);
  if (device == nullptr) return nullptr;
  return std::make_shared<ObservedQueue>(
      ObservedQueue{*device, info.is_out_of_order, hides_profiling, std::move(given)});
}

/// `create` takes whether to add profiling to the program's `flags`. Where the profile says that the device's clock is
/// of no use, profiling may also slow the driver.
template <class Create>
cl_command_queue create_observed_queue(cl_device_id device, cl_command_queue_properties flags,
                                       const std::vector<cl_queue_properties>& given, const Create& create) {
  bool adds_profiling = false;
  quietly([&] {
    const DeviceSetup* setup = observed_device(device);
    adds_profiling = setup != nullptr && setup->profile.clock == Profile::Clock::device &&
                     (flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0;
  });
  cl_command_queue queue = create(adds_profiling);
  if (queue == nullptr && std::exchange(adds_profiling, false)) queue = create(false);
  if (queue != nullptr)
    quietly([&] { ObservedQueues::get().add(queue, describe_observed(queue, adds_profiling, given)); });
  return queue;
}

cl_command_queue create_observed_by_flags(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                          cl_int* status) {
  return create_observed_queue(device, flags, {}, [&](bool adds_profiling) {
    return driver().clCreateCommandQueue(context, device, adds_profiling ? flags | CL_QUEUE_PROFILING_ENABLE : flags,
                                         status);
  });
}

cl_command_queue create_observed_by_list(cl_context context, cl_device_id device, const cl_queue_properties* list,
                                         cl_int* status) try {
  std::vector<cl_queue_properties> given;
  std::vector<cl_queue_properties> profiled;
  cl_command_queue_properties flags = 0;
  for (const cl_queue_properties* entry = list; entry != nullptr && entry[0] != 0; entry += 2) {
    given.insert(given.end(), entry, entry + 2);
    if (entry[0] == CL_QUEUE_PROPERTIES) flags = entry[1];
    if (entry[0] != CL_QUEUE_PROPERTIES) profiled.insert(profiled.end(), entry, entry + 2);
  }
  if (list != nullptr) given.push_back(0);
  profiled.insert(profiled.end(), {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0});
  return create_observed_queue(device, flags, given, [&](bool adds_profiling) {
    return driver().clCreateCommandQueueWithProperties(context, device, adds_profiling ? profiled.data() : list,
                                                       status);
  });
} catch (const std::bad_alloc&) {
  return driver().clCreateCommandQueueWithProperties(context, device, list, status);
}

/// Null unless the queue has profiling that the program did not ask for.
std::shared_ptr<ObservedQueue> secretly_profiled(cl_command_queue queue) {
  std::shared_ptr<ObservedQueue> record = ObservedQueues::get().find(queue);
  return record && record->hides_profiling ? record : nullptr;
}

cl_int get_observed_queue_info(cl_command_queue queue, cl_command_queue_info which, std::size_t capacity, void* value,
                               std::size_t* size) {
  const auto get = driver().clGetCommandQueueInfo;
  const Answer answer{capacity, value, size};
  if (const std::shared_ptr<ObservedQueue> record = secretly_profiled(queue)) {
    std::size_t bytes = 0;
    if (which == CL_QUEUE_PROPERTIES_ARRAY && get(queue, which, 0, nullptr, &bytes) == CL_SUCCESS)
      return answer.give(record->given);
    const auto flags =
        which == CL_QUEUE_PROPERTIES ? try_query<cl_command_queue_properties>(get, queue, which) : std::nullopt;
    if (flags) return answer.give(*flags & ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  }
  return get(queue, which, capacity, value, size);
}

cl_int get_observed_profiling(cl_event event, cl_profiling_info which, std::size_t capacity, void* value,
                              std::size_t* size) {
  const auto queue = try_query<cl_command_queue>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  if (queue && secretly_profiled(*queue)) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return driver().clGetEventProfilingInfo(event, which, capacity, value, size);
}

template <auto Enqueue, cl_command_type Type, class... Parameters>
cl_int timed_command(cl_command_queue queue, Parameters... parameters) {
  constexpr bool is_launch = index_of<cl_kernel, Parameters...>() == 0;
  std::tuple arguments(queue, parameters...);
  cl_event*& event = std::get<cl_event*>(arguments);
  EventHandle own;
  if (event == nullptr) event = own.out();
  const Time enqueued = std::chrono::steady_clock::now();
  const cl_int status = std::apply(driver().*Enqueue, arguments);
  if (status != CL_SUCCESS) return status;

  quietly([&] {
    CommandTimer& timer = CommandTimer::get();
    if (!timer.is_ours()) return;
    std::shared_ptr<ObservedQueue> record = ObservedQueues::get().find(queue);
    // An extension's function made it.
    if (!record) record = ObservedQueues::get().add_if_absent(queue, describe_observed(queue, false, {}));
    if (!record) return;
    std::string name;
    if constexpr (is_launch) {
      name = query_text(driver().clGetKernelInfo, std::get<1>(arguments), CL_KERNEL_FUNCTION_NAME);
    } else {
      name = transfer_name(Type);
    }
    timer.add({&record->device, record->is_out_of_order ? nullptr : queue,
               is_launch ? Submission::Kind::launch : Submission::Kind::transfer, std::move(name),
               own ? std::move(own) : EventHandle::retain(*event), enqueued});
  });
  return status;
}

template <auto Enqueue, cl_command_type Type>
void hook_timed(DriverTable& table) {
  hook(table.*Enqueue, timed_command<Enqueue, Type>);
}

}  // namespace

bool hook_for_observing(DriverTable& table) {
  bool is_observed = false;
  quietly([&] { is_observed = is_asked_to_observe(); });  // A bad value is reported when the runtime starts.
  if (!is_observed) return false;

  using T = DriverTable;
  hook(table.clCreateCommandQueue, create_observed_by_flags);
  hook(table.clCreateCommandQueueWithProperties, create_observed_by_list);
  hook(table.clGetCommandQueueInfo, get_observed_queue_info);
  hook(table.clGetEventProfilingInfo, get_observed_profiling);
  hook_counting<cl_command_queue, ObservedQueue, &T::clRetainCommandQueue, &T::clReleaseCommandQueue>(table);
  hook_timed<&T::clEnqueueNDRangeKernel, CL_COMMAND_NDRANGE_KERNEL>(table);
  hook_timed<&T::clEnqueueTask, CL_COMMAND_TASK>(table);
  hook_timed<&T::clEnqueueReadBuffer, CL_COMMAND_READ_BUFFER>(table);
  hook_timed<&T::clEnqueueReadBufferRect, CL_COMMAND_READ_BUFFER_RECT>(table);
  hook_timed<&T::clEnqueueReadImage, CL_COMMAND_READ_IMAGE>(table);
  hook_timed<&T::clEnqueueWriteBuffer, CL_COMMAND_WRITE_BUFFER>(table);
  hook_timed<&T::clEnqueueWriteBufferRect, CL_COMMAND_WRITE_BUFFER_RECT>(table);
  hook_timed<&T::clEnqueueWriteImage, CL_COMMAND_WRITE_IMAGE>(table);
  hook_timed<&T::clEnqueueCopyBuffer, CL_COMMAND_COPY_BUFFER>(table);
  hook_timed<&T::clEnqueueCopyBufferRect, CL_COMMAND_COPY_BUFFER_RECT>(table);
  hook_timed<&T::clEnqueueCopyImage, CL_COMMAND_COPY_IMAGE>(table);
  hook_timed<&T::clEnqueueCopyImageToBuffer, CL_COMMAND_COPY_IMAGE_TO_BUFFER>(table);
  hook_timed<&T::clEnqueueCopyBufferToImage, CL_COMMAND_COPY_BUFFER_TO_IMAGE>(table);
  hook_timed<&T::clEnqueueFillBuffer, CL_COMMAND_FILL_BUFFER>(table);
  hook_timed<&T::clEnqueueFillImage, CL_COMMAND_FILL_IMAGE>(table);
  return true;
}

}  // namespace clslice::layer
