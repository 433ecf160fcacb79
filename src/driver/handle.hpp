#pragma once

#include <utility>

#include "driver/status.hpp"
#include "driver/table.hpp"

namespace clslice {

/// One counted reference to an OpenCL object, or none.
template <class Raw, auto Retain, auto Release>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle& other) : Handle(retain(other.raw_)) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}

  Handle& operator=(Handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }

  ~Handle() {
    if (raw_ != nullptr) (driver().*Release)(raw_);
  }

  /// Takes over the caller's reference.
  static Handle adopt(Raw raw) {
    Handle handle;
    handle.raw_ = raw;
    return handle;
  }

  /// Adds a reference of its own.
  static Handle retain(Raw raw) {
    if (raw != nullptr) check((driver().*Retain)(raw), "retaining an OpenCL object");
    return adopt(raw);
  }

  /// Calls a clCreate function, giving it its last argument, the status. Throws Error.
  template <class Create, class... Arguments>
  static Handle create(const char* action, Create function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Handle handle = adopt(function(arguments..., &status));
    check(status, action);
    return handle;
  }

  Raw get() const { return raw_; }
  explicit operator bool() const { return raw_ != nullptr; }

  /// Where a call that returns a new reference through a pointer should put it.
  Raw* out() {
    *this = {};
    return &raw_;
  }

  /// Hands the reference to the caller.
  Raw release() { return std::exchange(raw_, nullptr); }

 private:
  Raw raw_ = nullptr;
};

using ContextHandle = Handle<cl_context, &DriverTable::clRetainContext, &DriverTable::clReleaseContext>;
using EventHandle = Handle<cl_event, &DriverTable::clRetainEvent, &DriverTable::clReleaseEvent>;
using KernelHandle = Handle<cl_kernel, &DriverTable::clRetainKernel, &DriverTable::clReleaseKernel>;
using MemoryHandle = Handle<cl_mem, &DriverTable::clRetainMemObject, &DriverTable::clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, &DriverTable::clRetainProgram, &DriverTable::clReleaseProgram>;
using QueueHandle = Handle<cl_command_queue, &DriverTable::clRetainCommandQueue, &DriverTable::clReleaseCommandQueue>;
using SamplerHandle = Handle<cl_sampler, &DriverTable::clRetainSampler, &DriverTable::clReleaseSampler>;

}  // namespace clslice
