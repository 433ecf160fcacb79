#pragma once

#include <vector>

#include "driver/arguments.hpp"
#include "layer/programs.hpp"

namespace clslice::layer {

/// One of the program's cl_kernels, and its arguments. As in OpenCL, setting them must not race with any other use.
class KernelRecord {
 public:
  /// Throws Error.
  KernelRecord(cl_kernel id, std::shared_ptr<ProgramRecord> program);
  ~KernelRecord();
  KernelRecord(const KernelRecord&) = delete;
  KernelRecord& operator=(const KernelRecord&) = delete;

  cl_context const context;

  /// Notes what the driver has accepted.
  void set(const Arguments::Entry& argument);
  void copy_arguments(const KernelRecord& other) { slots_ = other.slots_; }

  /// Throws Error.
  void check_all_are_set() const;

  template <class Visit>
  void for_each_argument(const Visit& visit) const {
    for (const Slot& slot : slots_) visit(Arguments::Entry{slot.kind, slot.index, slot.bytes, slot.type});
  }

  // These are thread-safe, and throw Error.

  std::shared_ptr<Kernel> on(Device& device);

  /// What on() last returned, or null.
  std::shared_ptr<Kernel> last_used();

  /// A kernel object of the same code, whose arguments the program cannot change.
  KernelHandle private_copy(const std::string& name);

 private:
  struct Slot {
    Arguments::Kind kind = Arguments::Kind::value;
    ArgumentType type = ArgumentType::unknown;
    cl_uint index = 0;
    std::string bytes;  // Empty until it is set.
  };

  cl_kernel const id_;
  const std::shared_ptr<ProgramRecord> program_;
  const cl_uint argument_count_;
  std::vector<Slot> slots_;  // The arguments in order, then any execution info.

  std::mutex mutex_;  // Guards the rest.
  const Device* last_device_ = nullptr;
  std::shared_ptr<Kernel> last_used_;
  KernelHandle private_copy_;
};

using Kernels = Registry<cl_kernel, KernelRecord>;

/// Throws Error if the program holds no such kernel.
std::shared_ptr<KernelRecord> required_kernel(cl_kernel kernel);

/// What clSetKernelArg is given. It refers to `size` or to `value`.
Arguments::Entry argument_entry(cl_uint index, const std::size_t& size, const void* value);

/// What the kernel declares. Where the driver leaves that open, this waits some seconds for its program to be read.
const Parameters& settled_parameters(Kernel& kernel);

}  // namespace clslice::layer
