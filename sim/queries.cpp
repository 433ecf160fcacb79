// The simulated driver's clGet* entry points. A query that is not listed gets CL_INVALID_VALUE, as from an old driver.
#include <array>
#include <cstring>

#include "sim/driver.hpp"

namespace clslice::sim {
namespace {

constexpr std::size_t most_items_in_group = 256;

/// Where a query wants its answer.
struct Answer {
  std::size_t room;
  void* value;
  std::size_t* size;

  void give_bytes(const void* bytes, std::size_t count) const {
    if (value != nullptr && room < count) throw Refusal{CL_INVALID_VALUE};
    if (value != nullptr) std::memcpy(value, bytes, count);
    if (size != nullptr) *size = count;
  }

  template <class T>
  void give(const T& answer) const {
    give_bytes(&answer, sizeof answer);
  }

  void give(const std::string& text) const { give_bytes(text.c_str(), text.size() + 1); }
};

void answer_platform(Driver& sim, cl_platform_id, cl_uint name, Answer answer) {
  if (name != CL_PLATFORM_NAME) throw Refusal{CL_INVALID_VALUE};
  answer.give(sim.hardware.platform_name);
}

void answer_device(Driver& sim, cl_device_id, cl_uint name, Answer answer) {
  const Hardware& hardware = sim.hardware;
  // clang-format off
  switch (name) {
    case CL_DEVICE_PLATFORM: return answer.give(Driver::platform());
    case CL_DEVICE_TYPE: return answer.give(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME: return answer.give(hardware.device_name);
    case CL_DEVICE_VENDOR: return answer.give(hardware.vendor);
    case CL_DEVICE_VERSION: return answer.give(hardware.version);
    case CL_DRIVER_VERSION: return answer.give(hardware.driver_version);
    case CL_DEVICE_EXTENSIONS: return answer.give(std::string());
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer.give(static_cast<cl_uint>(hardware.compute_units));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.give(most_items_in_group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.give(std::array{most_items_in_group, most_items_in_group, most_items_in_group});
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer.give(cl_ulong{32768});
    case CL_DEVICE_ADDRESS_BITS: return answer.give(cl_uint{64});
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

void answer_queue(Driver& sim, cl_command_queue raw, cl_uint name, Answer answer) {
  const auto queue = sim.objects.find<Queue>(raw);
  switch (name) {
    case CL_QUEUE_CONTEXT: return answer.give(queue->parent);
    case CL_QUEUE_DEVICE: return answer.give(Driver::device());
    case CL_QUEUE_PROPERTIES: return answer.give(queue->properties);
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

void answer_program(Driver& sim, cl_program raw, cl_uint name, Answer answer) {
  const auto program = sim.objects.find<Program>(raw);
  switch (name) {
    case CL_PROGRAM_CONTEXT: return answer.give(program->parent);
    case CL_PROGRAM_DEVICES: return answer.give(Driver::device());
    case CL_PROGRAM_REFERENCE_COUNT: return answer.give(program->references);
    case CL_PROGRAM_SOURCE: return answer.give(program->is_from_binary ? std::string() : program->text);
    case CL_PROGRAM_BINARY_SIZES: return answer.give(program->text.size());
    case CL_PROGRAM_BINARIES: return void(program->text.copy(*static_cast<char**>(answer.value), std::string::npos));
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

void answer_build(Driver& sim, cl_program raw, cl_uint name, Answer answer) {
  const auto program = sim.objects.find<Program>(raw);
  switch (name) {
    case CL_PROGRAM_BUILD_OPTIONS: return answer.give(program->options);
    case CL_PROGRAM_BUILD_LOG: return answer.give(std::string());
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

void answer_kernel(Driver& sim, cl_kernel raw, cl_uint name, Answer answer) {
  const auto kernel = sim.objects.find<Kernel>(raw);
  switch (name) {
    case CL_KERNEL_PROGRAM: return answer.give(kernel->parent);
    case CL_KERNEL_CONTEXT: return answer.give(kernel->program->parent);
    case CL_KERNEL_FUNCTION_NAME: return answer.give(kernel->name);
    case CL_KERNEL_NUM_ARGS: return answer.give(static_cast<cl_uint>(kernel->arguments.size()));
    case CL_KERNEL_WORK_GROUP_SIZE: return answer.give(kernel->program->macros ? sim.hardware.twin_group_items.value_or(most_items_in_group) : most_items_in_group);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer.give(std::size_t{4});
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer.give(std::array<std::size_t, 3>{});
    case CL_KERNEL_LOCAL_MEM_SIZE: return answer.give(cl_ulong{0});
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

void answer_memory(Driver& sim, cl_mem raw, cl_uint name, Answer answer) {
  if (name != CL_MEM_CONTEXT) throw Refusal{CL_INVALID_VALUE};
  answer.give(sim.objects.find<Buffer>(raw)->parent);
}

void answer_event(Driver& sim, cl_event raw, cl_uint name, Answer answer) {
  const auto event = sim.objects.find<Event>(raw);
  switch (name) {
    case CL_EVENT_CONTEXT: return answer.give(event->parent);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return answer.give(event->status);
    default: throw Refusal{CL_INVALID_VALUE};
  }
  // clang-format on
}

void answer_profiling(Driver& sim, cl_event raw, cl_uint name, Answer answer) {
  using Timestamps = Hardware::Timestamps;
  const auto event = sim.objects.find<Event>(raw);
  const Timestamps quality = sim.hardware.timestamps;
  if (!event->is_profiled || event->status != CL_COMPLETE || quality == Timestamps::unavailable) {
    throw Refusal{CL_PROFILING_INFO_NOT_AVAILABLE};
  }
  Time moment = event->queued;
  if (name == CL_PROFILING_COMMAND_START) moment = event->start;
  if (name == CL_PROFILING_COMMAND_END) moment = quality == Timestamps::zero_length ? event->start : event->end;

  // The device's clock has an origin of its own.
  const Duration reading = moment.time_since_epoch() - std::chrono::minutes(17);
  answer.give(static_cast<cl_ulong>(reading.count() * (quality == Timestamps::too_long ? 4e7 : 1e6)));
}

template <auto Reply, class Raw>
cl_int get_info(Raw raw, cl_uint name, std::size_t room, void* value, std::size_t* size) {
  return entry_point([&](Driver& sim) { Reply(sim, raw, name, {room, value, size}); });
}

template <auto Reply, class Raw>
cl_int get_info_on_device(Raw raw, cl_device_id, cl_uint name, std::size_t room, void* value, std::size_t* size) {
  return get_info<Reply>(raw, name, room, value, size);
}

template <class Raw>
cl_int list_one(Raw only, Raw* list, cl_uint* count) {
  return entry_point([&](Driver&) {
    if (list != nullptr) *list = only;
    if (count != nullptr) *count = 1;
  });
}

}  // namespace

void add_queries(DriverTable& table) {
  table.clGetPlatformIDs = [](cl_uint, cl_platform_id* list, cl_uint* count) {
    return list_one(Driver::platform(), list, count);
  };
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id* list, cl_uint* count) {
    return list_one(Driver::device(), list, count);
  };
  table.clGetPlatformInfo = get_info<answer_platform>;
  table.clGetDeviceInfo = get_info<answer_device>;
  table.clGetCommandQueueInfo = get_info<answer_queue>;
  table.clGetProgramInfo = get_info<answer_program>;
  table.clGetProgramBuildInfo = get_info_on_device<answer_build>;
  table.clGetKernelInfo = get_info<answer_kernel>;
  table.clGetKernelArgInfo = [](cl_kernel, cl_uint, cl_uint, std::size_t, void*, std::size_t*) {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  };
  table.clGetMemObjectInfo = get_info<answer_memory>;
  table.clGetKernelWorkGroupInfo = get_info_on_device<answer_kernel>;
  table.clGetEventInfo = get_info<answer_event>;
  table.clGetEventProfilingInfo = get_info<answer_profiling>;
}

}  // namespace clslice::sim
