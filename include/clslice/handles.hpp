// OpenCL's types are declared here rather than included, so that clslice works beside any version of the C or C++
// headers, in any include order, and never decides the program's CL_TARGET_OPENCL_VERSION.
#pragma once

#include <type_traits>
#include <utility>

using cl_command_queue = struct _cl_command_queue*;
using cl_device_id = struct _cl_device_id*;
using cl_event = struct _cl_event*;
using cl_kernel = struct _cl_kernel*;
using cl_mem = struct _cl_mem*;
using cl_program = struct _cl_program*;
using cl_sampler = struct _cl_sampler*;

namespace cl {
class Event;
struct LocalSpaceArg;
}  // namespace cl

namespace clslice {

/// A parameter that takes a raw handle or the OpenCL-CLHPP object around one. It owns nothing.
template <class Raw>
class Borrowed {
 public:
  Borrowed(Raw raw) : raw_(raw) {}

  template <class Wrapper,
            class = std::enable_if_t<std::is_convertible_v<decltype(std::declval<const Wrapper&>()()), Raw>>>
  Borrowed(const Wrapper& wrapper) : raw_(wrapper()) {}

  Raw get() const { return raw_; }

 private:
  Raw raw_;
};

}  // namespace clslice
