#include "sim/driver.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/text.hpp"
#include "driver/arguments.hpp"
#include "sim/resuming.hpp"

namespace clslice::sim {
namespace {

Driver* current_driver = nullptr;

void* bytes_of(Buffer& buffer) {
  buffer.words.resize(static_cast<std::size_t>(divide_up(buffer.size, sizeof(cl_uint))));
  return buffer.words.data();
}

template <class Raw, class Make>
Raw create(cl_int* status, const Make& make) {
  Raw raw = nullptr;
  const cl_int result = entry_point([&](Driver& sim) { raw = static_cast<Raw>(make(sim)->handle); });
  if (status != nullptr) *status = result;
  return raw;
}

template <class T, class Raw>
cl_int retain(Raw raw) {
  return entry_point([&](Driver& sim) { ++sim.objects.find<T>(raw)->references; });
}

template <class T, class Raw>
cl_int release(Raw raw) {
  Driver& sim = Driver::current();
  try {
    const auto object = sim.objects.find<T>(raw);
    if constexpr (std::is_same_v<T, Queue>) sim.queues.flush(*object);
    sim.objects.release(*object);
    return CL_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
}

void add_lifetimes(DriverTable& table) {
  table.clRetainContext = retain<Context>;
  table.clRetainCommandQueue = retain<Queue>;
  table.clRetainMemObject = retain<Buffer>;
  table.clRetainProgram = retain<Program>;
  table.clRetainKernel = retain<Kernel>;
  table.clRetainEvent = retain<Event>;
  table.clReleaseContext = release<Context>;
  table.clReleaseCommandQueue = release<Queue>;
  table.clReleaseMemObject = release<Buffer>;
  table.clReleaseProgram = release<Program>;
  table.clReleaseKernel = release<Kernel>;
  table.clReleaseEvent = release<Event>;

  table.clCreateContext = [](auto, cl_uint, auto, auto, void*, cl_int* status) {
    return create<cl_context>(status, [](Driver& sim) { return sim.objects.make<Context>(nullptr); });
  };
  table.clCreateBuffer = [](cl_context context, cl_mem_flags, std::size_t size, void* contents, cl_int* status) {
    return create<cl_mem>(status, [&](Driver& sim) {
      if (size > sim.hardware.most_buffer_bytes) throw Refusal{CL_MEM_OBJECT_ALLOCATION_FAILURE};
      auto buffer = sim.objects.make<Buffer>(context);
      buffer->size = size;
      sim.largest_buffer = std::max(sim.largest_buffer, size);
      if (contents != nullptr) std::memcpy(bytes_of(*buffer), contents, size);
      return buffer;
    });
  };
  table.clCreateCommandQueue = [](cl_context context, cl_device_id, cl_bitfield properties, cl_int* status) {
    return create<cl_command_queue>(status, [&](Driver& sim) {
      auto queue = sim.objects.make<Queue>(context);
      queue->properties = properties;
      return queue;
    });
  };
}

cl_program create_program(cl_context context, std::string text, bool is_from_binary, cl_int* status) {
  return create<cl_program>(status, [&](Driver& sim) {
    auto program = sim.objects.make<Program>(context);
    program->text = std::move(text);
    program->is_from_binary = is_from_binary;
    return program;
  });
}

void add_programs(DriverTable& table) {
  table.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts,
                                       const std::size_t* lengths, cl_int* status) {
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      source += lengths != nullptr && lengths[i] != 0 ? std::string_view(texts[i], lengths[i]) : texts[i];
    }
    return create_program(context, std::move(source), false, status);
  };
  table.clCreateProgramWithBinary = [](cl_context context, cl_uint, auto, const std::size_t* lengths,
                                       const unsigned char** binaries, cl_int*, cl_int* status) {
    return create_program(context, {binaries[0], binaries[0] + lengths[0]}, true, status);
  };
  table.clBuildProgram = [](cl_program raw, cl_uint, auto, const char* options, auto, void*) {
    return entry_point([&](Driver& sim) {
      const auto program = sim.objects.find<Program>(raw);
      if (sim.hardware.unbuildable_text && contains(program->text, *sim.hardware.unbuildable_text))
        throw Refusal{CL_BUILD_PROGRAM_FAILURE};
      program->options = options != nullptr ? options : "";
      program->macros = Macros::read(program->text);
    });
  };
  table.clCreateKernel = [](cl_program raw, const char* name, cl_int* status) {
    return create<cl_kernel>(status, [&](Driver& sim) {
      auto program = sim.objects.find<Program>(raw);
      if (sim.kernels.count(name) == 0) throw Refusal{CL_INVALID_KERNEL_NAME};
      auto kernel = sim.objects.make<Kernel>(raw);
      kernel->program = std::move(program);
      kernel->name = name;
      kernel->code = sim.kernels[name];
      const bool is_rewritten = contains(kernel->program->text, "uint16 geometry");
      const unsigned for_resuming = kernel->code.is_marked ? 3 : 4;
      kernel->arguments.resize(1 + kernel->code.scalars + (is_resuming(*kernel) ? for_resuming : is_rewritten ? 1 : 0));
      return kernel;
    });
  };
  table.clSetKernelArg = [](cl_kernel raw, cl_uint index, std::size_t size, const void* value) {
    return entry_point([&](Driver& sim) {
      const auto kernel = sim.objects.find<Kernel>(raw);
      if (index >= kernel->arguments.size()) throw Refusal{CL_INVALID_ARG_INDEX};
      if (value == nullptr) throw Refusal{CL_INVALID_ARG_VALUE};
      if (index == 0 && size != sizeof(cl_mem)) throw Refusal{CL_INVALID_ARG_SIZE};
      kernel->arguments[index].assign(static_cast<const char*>(value), size);
    });
  };
}

struct Enqueue {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

std::shared_ptr<Event> enqueue(Driver& sim, const Enqueue& call, std::shared_ptr<const Dispatch> dispatch,
                               bool is_barrier) {
  const auto queue = sim.objects.find<Queue>(call.queue);
  std::vector<std::shared_ptr<Event>> wait_list;
  for (cl_uint i = 0; i < call.wait_count; ++i) wait_list.push_back(sim.objects.find<Event>(call.wait_list[i]));

  auto command = call.event != nullptr ? sim.objects.make<Event>(queue->parent) : std::make_shared<Event>();
  if (call.event != nullptr) *call.event = static_cast<cl_event>(command->handle);
  command->wait_list = std::move(wait_list);
  command->dispatch = std::move(dispatch);
  sim.queues.enqueue(queue, command, is_barrier);
  return command;
}

template <bool IsBarrier>
cl_int enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event* events, cl_event* event) {
  return entry_point([&](Driver& sim) { enqueue(sim, {queue, count, events, event}, nullptr, IsBarrier); });
}

std::shared_ptr<Dispatch> capture(Driver& sim, cl_kernel raw, const Geometry& range) {
  const auto kernel = sim.objects.find<Kernel>(raw);
  const ArgumentBytes& arguments = kernel->arguments;
  if (std::count(arguments.begin(), arguments.end(), "") != 0) throw Refusal{CL_INVALID_KERNEL_ARGS};
  auto dispatch = std::make_shared<Dispatch>(
      Dispatch{kernel, arguments, sim.objects.find<Buffer>(from_bytes<cl_mem>(arguments[0])), range, std::nullopt});
  if (kernel->code.runs_only_suspended && !is_resuming(*kernel)) throw Refusal{CL_OUT_OF_RESOURCES};
  if (const auto& macros = kernel->program->macros) dispatch->fields = macros->evaluate(range.offset);
  if (is_resuming(*kernel)) {
    dispatch->report = sim.objects.find<Buffer>(from_bytes<cl_mem>(arguments[1 + kernel->code.scalars]));
    dispatch->slots = sim.objects.find<Buffer>(from_bytes<cl_mem>(arguments[2 + kernel->code.scalars]));
  }
  return dispatch;
}

/// A blocking call is where virtual time passes.
void block_on(Driver& sim, const Event& event) {
  if (!sim.agenda.run_until([&] { return event.has_ended(); })) throw std::runtime_error("a blocking call hangs");
}

void add_commands(DriverTable& table) {
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                                    cl_uint count, const cl_event* events, cl_event* event) {
    Geometry range{dimensions};
    std::copy_n(global, dimensions, range.global.begin());
    if (offset != nullptr) std::copy_n(offset, dimensions, range.offset.begin());
    if (local != nullptr) std::copy_n(local, dimensions, range.local.begin());
    return entry_point([&](Driver& sim) {
      enqueue(sim, {queue, count, events, event}, capture(sim, kernel, range), false);
    });
  };
  table.clEnqueueMarkerWithWaitList = enqueue_wait<false>;
  table.clEnqueueBarrierWithWaitList = enqueue_wait<true>;
  // The engine uses a transfer only as a wait, so it moves nothing.
  table.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem, cl_bool, std::size_t, std::size_t, const void*,
                                  cl_uint count, const cl_event* events, cl_event* event) {
    return entry_point([&](Driver& sim) {
      auto& unfinished = sim.objects.find<Queue>(queue)->unfinished;
      const auto earlier = std::exchange(unfinished, {});  // Unlike a marker, it does not wait for these.
      enqueue(sim, {queue, count, events, event}, nullptr, false);
      unfinished.insert(unfinished.begin(), earlier.begin(), earlier.end());
    });
  };
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    return enqueue_wait<false>(queue, 0, nullptr, event);
  };
  table.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* events) {
    return enqueue_wait<true>(queue, count, events, nullptr);
  };
  table.clFlush = [](cl_command_queue queue) {
    return entry_point([&](Driver& sim) { sim.queues.flush(*sim.objects.find<Queue>(queue)); });
  };
  table.clFinish = [](cl_command_queue queue) {
    return entry_point([&](Driver& sim) {
      const auto marker = enqueue(sim, {queue, 0, nullptr, nullptr}, nullptr, false);
      sim.queues.flush(*sim.objects.find<Queue>(queue));
      block_on(sim, *marker);
    });
  };
}

/// Enqueues a command that does `transfer`, and keeps `memory` until then.
void enqueue_transfer(Driver& sim, const Enqueue& call, cl_mem memory, std::function<void(char*)> transfer) {
  const auto buffer = sim.objects.find<Buffer>(memory);
  enqueue(sim, call, nullptr, false)->transfer = [buffer, transfer = std::move(transfer)] {
    transfer(static_cast<char*>(bytes_of(*buffer)));
  };
}

// None of them blocks.
void add_transfers(DriverTable& table) {
  table.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem memory, cl_bool, std::size_t offset, std::size_t size,
                                 void* to, cl_uint count, const cl_event* events, cl_event* event) {
    return entry_point([&](Driver& sim) {
      enqueue_transfer(sim, {queue, count, events, event}, memory,
                       [=](char* from) { std::memcpy(to, from + offset, size); });
    });
  };
  table.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem memory, cl_bool, std::size_t offset, std::size_t size,
                                  const void* from, cl_uint count, const cl_event* events, cl_event* event) {
    return entry_point([&](Driver& sim) {
      enqueue_transfer(sim, {queue, count, events, event}, memory,
                       [=](char* to) { std::memcpy(to + offset, from, size); });
    });
  };
  table.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem memory, cl_bool, cl_map_flags, std::size_t, std::size_t,
                                cl_uint count, const cl_event* events, cl_event* event, cl_int* status) {
    void* bytes = nullptr;
    *status = entry_point([&](Driver& sim) {
      enqueue_transfer(sim, {queue, count, events, event}, memory, [](char*) {});
      bytes = bytes_of(*sim.objects.find<Buffer>(memory));
    });
    return bytes;
  };
  // Like a release, it does not fail.
  table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void*, cl_uint count,
                                     const cl_event* events, cl_event* event) {
    enqueue_transfer(Driver::current(), {queue, count, events, event}, memory, [](char*) {});
    return CL_SUCCESS;
  };
}

void add_events(DriverTable& table) {
  table.clCreateUserEvent = [](cl_context context, cl_int* status) {
    return create<cl_event>(status, [&](Driver& sim) {
      auto event = sim.objects.make<Event>(context);
      event->is_user_event = true;
      event->status = CL_SUBMITTED;
      return event;
    });
  };
  table.clSetUserEventStatus = [](cl_event raw, cl_int status) {
    return entry_point([&](Driver& sim) {
      const auto event = sim.objects.find<Event>(raw);
      if (!event->is_user_event) throw Refusal{CL_INVALID_EVENT};
      if (event->has_ended()) throw Refusal{CL_INVALID_OPERATION};
      sim.queues.set_user_event(*event, status);
    });
  };
  table.clSetEventCallback = [](cl_event raw, cl_int type, void (*call)(cl_event, cl_int, void*), void* data) {
    return entry_point([&](Driver& sim) {
      const auto event = sim.objects.find<Event>(raw);
      if (type != CL_COMPLETE) throw Refusal{CL_INVALID_VALUE};
      sim.queues.on_end(*event, [=] { call(raw, event->status, data); });
    });
  };
  table.clWaitForEvents = [](cl_uint count, const cl_event* events) {
    return entry_point([&](Driver& sim) {
      sim.queues.flush_all();
      bool has_failure = false;
      for (cl_uint i = 0; i < count; ++i) {
        const auto event = sim.objects.find<Event>(events[i]);
        block_on(sim, *event);
        has_failure |= event->status < CL_COMPLETE;
      }
      if (has_failure) throw Refusal{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    });
  };
}

DriverTable make_table() {
  DriverTable table{};
  for (const auto add : {add_lifetimes, add_programs, add_commands, add_transfers, add_events, add_queries}) add(table);
  return table;
}

}  // namespace

Driver::Driver(Hardware its_hardware) : hardware(std::move(its_hardware)) {
  static const DriverTable table = make_table();
  if (current_driver != nullptr) throw std::logic_error("there is already a simulated driver");
  current_driver = this;
  use_driver(&table);
}

Driver::~Driver() {
  use_driver(nullptr);
  current_driver = nullptr;
}

Driver& Driver::current() { return *current_driver; }

cl_platform_id Driver::platform() {
  static char identity;
  return reinterpret_cast<cl_platform_id>(&identity);
}

cl_device_id Driver::device() {
  static char identity;
  return reinterpret_cast<cl_device_id>(&identity);
}

}  // namespace clslice::sim
