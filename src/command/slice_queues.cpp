#include "command/slice_queues.hpp"

#include <algorithm>

#include "driver/query.hpp"

namespace clslice {
namespace {

// From cl_arm_scheduling_controls, which the headers of older board images lack.
constexpr cl_device_info arm_scheduling_capabilities = 0x41E4;
constexpr cl_bitfield arm_can_unbatch = 1;
constexpr cl_queue_properties arm_kernel_batching = 0x41E7;

bool can_unbatch(const DeviceInfo& device) {
  if (!device.has_extension("cl_arm_scheduling_controls")) return false;
  const auto capabilities = try_query<cl_bitfield>(driver().clGetDeviceInfo, device.id, arm_scheduling_capabilities);
  return (capabilities.value_or(0) & arm_can_unbatch) != 0;
}

}  // namespace

CreateQueue queue_creator(const DeviceInfo& device) {
  const DriverTable& table = driver();
  if (device.version >= 20 && table.clCreateCommandQueueWithProperties != nullptr) {
    return table.clCreateCommandQueueWithProperties;
  }
  if (device.version < 12 || !device.has_extension("cl_khr_create_command_queue")) return nullptr;
  return reinterpret_cast<CreateQueue>(table.clGetExtensionFunctionAddressForPlatform(
      query<cl_platform_id>(table.clGetDeviceInfo, device.id, CL_DEVICE_PLATFORM),
      "clCreateCommandQueueWithPropertiesKHR"));
}

std::vector<QueueControl> queue_controls(const DeviceInfo& device, const Profile& profile) {
  std::vector<QueueControl> controls;
  if (profile.low_priority && device.has_extension("cl_khr_priority_hints")) {
    controls.push_back({"low priority", CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR});
  }
  if (!profile.kernel_batching && can_unbatch(device)) {
    controls.push_back({"no kernel batching", arm_kernel_batching, CL_FALSE});
  }
  if (!controls.empty() && queue_creator(device) == nullptr) controls.clear();
  return controls;
}

std::shared_ptr<SliceQueue> SliceQueues::get(bool may_overlap) {
  if (may_overlap && profile_.overlap) std::swap(current_, other_);
  const auto is_free = [](const std::shared_ptr<SliceQueue>& queue) { return queue && queue->overdue_slices == 0; };
  if (is_free(current_)) return current_;

  if (const auto spare = std::find_if(spares_.begin(), spares_.end(), is_free); spare != spares_.end()) {
    std::swap(current_, *spare);
  } else {
    if (current_) spares_.push_back(std::move(current_));
    current_ = std::make_shared<SliceQueue>(SliceQueue{create()});
  }
  return current_;
}

void SliceQueues::discard() {
  current_ = other_ = nullptr;
  spares_.clear();
}

QueueHandle SliceQueues::create() const {
  const cl_command_queue_properties flags = profile_.clock == Profile::Clock::device ? CL_QUEUE_PROFILING_ENABLE : 0;
  std::vector<cl_queue_properties> properties;
  for (const QueueControl& control : queue_controls(device_, profile_)) {
    properties.insert(properties.end(), {control.property, control.value});
  }
  if (!properties.empty()) {
    properties.insert(properties.end(), {CL_QUEUE_PROPERTIES, flags, 0});
    cl_int ignored = CL_SUCCESS;  // A driver that refuses the controls gets a plain queue.
    cl_command_queue queue = queue_creator(device_)(context(), device_.id, properties.data(), &ignored);
    if (queue != nullptr) return QueueHandle::adopt(queue);
  }
  return QueueHandle::create("creating a queue for slices", driver().clCreateCommandQueue, context(), device_.id,
                             flags);
}

}  // namespace clslice
