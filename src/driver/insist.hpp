#pragma once

#include <CL/cl.h>

namespace clslice {

/// Repeats a call while the driver says that it is short of something, a few times at most. It is for calls that are
/// harmless to repeat, and whose failure no error can make good: a gate would stay shut for ever, or a slice would run
/// on after its launch had ended. A driver that refuses every time has lost its context, and runs nothing any more.
template <class Call, class... Arguments>
cl_int insist(Call call, Arguments... arguments) {
  constexpr int most_attempts = 4;
  for (int attempt = 1;; ++attempt) {
    const cl_int status = call(arguments...);
    if (attempt == most_attempts || (status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY)) return status;
  }
}

}  // namespace clslice
