#pragma once

#include <CL/cl.h>

namespace clslice {

/// Repeats a call a few times while the driver reports that it is out of resources. Use it for calls that are harmless
/// to repeat, and whose failure cannot be handled by reporting an error: a gate would stay closed for ever, or a slice
/// would keep running after its launch had ended. A driver that refuses every time has lost its context, and will run
/// nothing more.
template <class Call, class... Arguments>
cl_int insist(Call call, Arguments... arguments) {
  constexpr int most_attempts = 4;
  for (int attempt = 1;; ++attempt) {
    const cl_int status = call(arguments...);
    if (attempt == most_attempts || (status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY)) return status;
  }
}

}  // namespace clslice
