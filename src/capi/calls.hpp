// What every function of the C API does: it turns exceptions into a status and a message, and checks for the layer.
#pragma once

#include <algorithm>
#include <cstring>

// The library's own files must not ask for the layer as they are loaded.
#define CLSLICE_NO_WATCH
#include "clslice/clslice.h"
#include "core/errors.hpp"
#include "layer/layer.hpp"

namespace clslice::capi {

/// Keeps `message` for this thread's clslice_last_error, and returns `status`.
clslice_status report(clslice_status status, const char* message) noexcept;

template <class Action>
clslice_status guarded(const Action& action) noexcept {
  try {
    action();
    return CLSLICE_SUCCESS;
  } catch (const Error& error) {
    const clslice_status general = error.kind() == Error::Kind::bad_input ? CLSLICE_BAD_INPUT : CLSLICE_FAILURE;
    return report(error.code() < 0 ? error.code() : general, error.what());
  } catch (const std::bad_alloc&) {
    return report(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(CLSLICE_FAILURE, error.what());
  }
}

/// Throws Error in a child that was forked after its parent had used the layer.
void check_not_forked();

/// The layer's. Throws an Error that says why there is none, and what to do.
Runtime& required_runtime();

/// Throws an Error that mentions `name` if the pointer is null.
template <class T>
T* required(T* pointer, const char* name, int code = 0) {
  if (pointer == nullptr) throw bad_input(code, "{} is null", name);
  return pointer;
}

Device& required_device(cl_device_id device);

/// The caller's struct may come from an older header and be shorter, or from a newer one, in which case its extra
/// members are zeroed.
template <class Struct>
void give_struct(const Struct& value, Struct* to, std::size_t size) {
  constexpr std::size_t most_bytes = 4096;
  if (size == 0 || size > most_bytes) throw bad_input("{} is not the size of the struct; pass its sizeof", size);
  std::memset(required(to, "the pointer to the struct"), 0, size);
  std::memcpy(to, &value, std::min(size, sizeof value));
}

/// The strings that are returned to a thread. Each stays valid until that thread is given the next of the same kind.
enum class Lent { option, warning, parameter, statistics, count };
const char* lend(Lent purpose, std::string text);

}  // namespace clslice::capi
