#include "layer/kernels.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "layer/exit.hpp"
#include "layer/objects.hpp"

namespace clslice::layer {
namespace {

using Kind = Arguments::Kind;

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void note_kernel(cl_kernel kernel, cl_program program) {
  if (kernel == nullptr) return;
  quietly([&] {
    const auto record = Programs::get().add_if_absent(program, std::make_shared<ProgramRecord>(program));
    Kernels::get().add(kernel, std::make_shared<KernelRecord>(kernel, record));
  });
}

cl_int note_argument(cl_int status, cl_kernel kernel, const Arguments::Entry& argument) {
  if (status != CL_SUCCESS) return status;
  try {
    if (const auto record = Kernels::get().find(kernel)) record->set(argument);
    return status;
  } catch (const std::exception&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = driver().clCreateKernel(program, name, status);
  note_kernel(kernel, program);
  return kernel;
}

cl_int create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = driver().clCreateKernelsInProgram(program, capacity, kernels, count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i) note_kernel(kernels[i], program);
  return status;
}

cl_kernel clone_kernel(cl_kernel source, cl_int* status) {
  cl_kernel clone = driver().clCloneKernel(source, status);
  if (clone == nullptr) return clone;
  quietly([&] {
    note_kernel(clone, query<cl_program>(driver().clGetKernelInfo, clone, CL_KERNEL_PROGRAM));
    const auto from = Kernels::get().find(source);
    if (const auto to = Kernels::get().find(clone); to && from) to->copy_arguments(*from);
  });
  return clone;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  const cl_int status = driver().clSetKernelArg(kernel, index, size, value);
  return status == CL_SUCCESS ? note_argument(status, kernel, argument_entry(index, size, value)) : status;
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  return note_argument(driver().clSetKernelArgSVMPointer(kernel, index, pointer), kernel,
                       {Kind::svm, index, bytes_of(pointer)});
}

cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, std::size_t size, const void* value) {
  return note_argument(driver().clSetKernelExecInfo(kernel, name, size, value), kernel,
                       {Kind::exec_info, name, {static_cast<const char*>(value), size}});
}

}  // namespace

Arguments::Entry argument_entry(cl_uint index, const std::size_t& size, const void* value) {
  if (value == nullptr) return {Kind::size_only, index, bytes_of(size)};
  const std::string_view bytes(static_cast<const char*>(value), size);
  const std::optional<ArgumentType> type = type_of_live_object(bytes);
  return {type ? Kind::object : Kind::value, index, bytes, type.value_or(ArgumentType::unknown)};
}

std::shared_ptr<KernelRecord> required_kernel(cl_kernel kernel) {
  if (std::shared_ptr<KernelRecord> record = Kernels::get().find(kernel)) return record;
  throw bad_input(CL_INVALID_KERNEL, "the kernel is null or has been released; create it first");
}

const Parameters& settled_parameters(Kernel& kernel) {
  const Parameters& told = kernel.info.parameters;
  const auto is_open = [](const Parameter& parameter) { return parameter.is_open(); };
  if (told.size() == kernel.info.argument_count && std::none_of(told.begin(), told.end(), is_open)) return told;

  // The reading began with the build, so this is seldom long.
  const Waiting waiting;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  while (kernel.traits() == nullptr && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  return kernel.parameters();
}

KernelRecord::KernelRecord(cl_kernel id, std::shared_ptr<ProgramRecord> program)
    : context(query<cl_context>(driver().clGetKernelInfo, id, CL_KERNEL_CONTEXT)),
      id_(id),
      program_(std::move(program)),
      argument_count_(query<cl_uint>(driver().clGetKernelInfo, id, CL_KERNEL_NUM_ARGS)),
      slots_(argument_count_) {
  // A kernel keeps its program alive, and gives it back to whoever asks.
  Programs::get().retain(program_->id);
  ++program_->kernel_objects;
}

KernelRecord::~KernelRecord() {
  --program_->kernel_objects;
  Programs::get().release(program_->id);
}

void KernelRecord::set(const Arguments::Entry& argument) {
  auto slot = slots_.begin() + std::min(argument.index, argument_count_);
  if (argument.kind == Kind::exec_info) {
    slot = std::find_if(slots_.begin() + argument_count_, slots_.end(),
                        [&](const Slot& info) { return info.index == argument.index; });
  }
  if (slot == slots_.end()) slot = slots_.emplace(slot);
  slot->kind = argument.kind;
  slot->index = argument.index;
  slot->bytes = argument.bytes;
  slot->type = argument.type;
}

void KernelRecord::check_all_are_set() const {
  for (cl_uint index = 0; index < argument_count_; ++index) {
    if (slots_[index].bytes.empty())
      throw bad_input(CL_INVALID_KERNEL_ARGS, "argument {} was not seen to be set", index);
  }
}

std::shared_ptr<Kernel> KernelRecord::on(Device& device) {
  const std::lock_guard lock(mutex_);
  if (last_device_ != &device) last_used_ = program_->kernel(device, id_);
  last_device_ = &device;
  return last_used_;
}

std::shared_ptr<Kernel> KernelRecord::last_used() {
  const std::lock_guard lock(mutex_);
  return last_used_;
}

KernelHandle KernelRecord::private_copy(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!private_copy_) private_copy_ = make_kernel(program_->id, name);
  return private_copy_;
}

void hook_kernels(DriverTable& table) {
  hook_counting<cl_kernel, KernelRecord, &DriverTable::clRetainKernel, &DriverTable::clReleaseKernel>(table);
  hook(table.clCreateKernel, create_kernel);
  hook(table.clCreateKernelsInProgram, create_all_kernels);
  hook(table.clCloneKernel, clone_kernel);
  hook(table.clSetKernelArg, set_argument);
  hook(table.clSetKernelArgSVMPointer, set_svm_argument);
  hook(table.clSetKernelExecInfo, set_execution_info);
}

}  // namespace clslice::layer
