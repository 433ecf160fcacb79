// The C API: launches and their arguments.

#include "layer/launches.hpp"

#include "capi/calls.hpp"
#include "clslice/setup.hpp"
#include "driver/query.hpp"
#include "layer/kernels.hpp"

namespace clslice::capi {
namespace {

int32_t kind_constant(ArgumentType type) {
  switch (type) {
    case ArgumentType::unknown:
      return CLSLICE_KIND_UNKNOWN;
    case ArgumentType::plain:
      return CLSLICE_KIND_VALUE;
    case ArgumentType::integer:
      return CLSLICE_KIND_INTEGER;
    case ArgumentType::floating:
      return CLSLICE_KIND_FLOAT;
    case ArgumentType::local:
      return CLSLICE_KIND_LOCAL;
    case ArgumentType::sampler:
      return CLSLICE_KIND_SAMPLER;
    case ArgumentType::buffer:
      return CLSLICE_KIND_BUFFER;
    case ArgumentType::pipe:
      return CLSLICE_KIND_PIPE;
    default:
      return CLSLICE_KIND_IMAGE;
  }
}

/// The kernel on the first device that its program is built for. Its parameters are the same on all.
std::shared_ptr<Kernel> on_any_device(cl_kernel kernel) {
  Runtime& runtime = required_runtime();
  const std::shared_ptr<layer::KernelRecord> record = layer::required_kernel(kernel);
  if (std::shared_ptr<Kernel> known = record->last_used()) return known;
  auto* const program = query<cl_program>(driver().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  for (cl_device_id device : query_list<cl_device_id>(driver().clGetProgramInfo, program, CL_PROGRAM_DEVICES)) {
    if (try_query<cl_build_status>(driver().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) ==
        CL_BUILD_SUCCESS) {
      return record->on(runtime.device(device));
    }
  }
  throw bad_input(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel's program is not built for any device");
}

Parameter parameter_at(Kernel& kernel, cl_uint index) {
  if (index >= kernel.info.argument_count) {
    throw bad_input(CL_INVALID_ARG_INDEX, "kernel '{}' has no argument {}; it takes {}", kernel.info.name, index,
                    kernel.info.argument_count);
  }
  const Parameters& parameters = layer::settled_parameters(kernel);
  return index < parameters.size() ? parameters[index] : Parameter();
}

}  // namespace

extern "C" {

CLSLICE_C_API clslice_status clslice_enqueue_nd_range_kernel(cl_command_queue queue, cl_kernel kernel,
                                                             uint32_t work_dim, const size_t* global_work_offset,
                                                             const size_t* global_work_size,
                                                             const size_t* local_work_size,
                                                             uint32_t num_events_in_wait_list,
                                                             const cl_event* event_wait_list, cl_event* event) {
  return guarded([&] {
    required_runtime();
    check(layer::enqueue_job(queue, kernel, {work_dim, global_work_offset, global_work_size, local_work_size},
                             {num_events_in_wait_list, event_wait_list}, event),
          "enqueueing the launch");
  });
}

CLSLICE_C_API clslice_status clslice_get_parameter(cl_kernel kernel, uint32_t index, clslice_parameter* parameter,
                                                   size_t size) {
  return guarded([&] {
    const Parameter declared = parameter_at(*on_any_device(kernel), index);
    give_struct({kind_constant(declared.type), declared.bytes(), lend(Lent::parameter, declared.spelling)}, parameter,
                size);
  });
}

CLSLICE_C_API clslice_status clslice_set_kernel_arg(cl_kernel kernel, uint32_t index, int32_t kind, size_t size,
                                                    const void* value) {
  return guarded([&] {
    if (kind != CLSLICE_KIND_UNKNOWN && kind != CLSLICE_KIND_INTEGER && kind != CLSLICE_KIND_FLOAT)
      throw bad_input("{} is not a kind of number; pass CLSLICE_KIND_UNKNOWN for any other argument", kind);
    Arguments::Entry argument = layer::argument_entry(index, size, value);
    if (kind != CLSLICE_KIND_UNKNOWN) {
      required(value, "the pointer to the number", CL_INVALID_ARG_VALUE);
      argument.kind = Arguments::Kind::value;
      argument.type = kind == CLSLICE_KIND_INTEGER ? ArgumentType::integer : ArgumentType::floating;
    }
    const std::shared_ptr<Kernel> known = on_any_device(kernel);
    if (const std::optional<Error> fault = argument_fault(parameter_at(*known, index), argument, Checking::all))
      throw bad_input(fault->code(), "kernel '{}': {}", known->info.name, fault->what());
    check(driver().clSetKernelArg(kernel, index, size, value), "setting a kernel argument");
    layer::required_kernel(kernel)->set(argument);
  });
}

CLSLICE_C_API const char* clslice_resumable_header() {
  const char* text = nullptr;
  guarded([&] {
    static const auto* const header = new std::string(resumable_header());
    text = header->c_str();
  });
  return text;
}
}

}  // namespace clslice::capi
