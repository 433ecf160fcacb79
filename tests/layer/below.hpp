// The controls of below/layer_below.cpp, which is the first in OPENCL_LAYERS.
#pragma once

#include <dlfcn.h>

#include <CL/opencl.hpp>
#include <cstdlib>
#include <string>

#include "below/driver_calls.hpp"

namespace below {

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  static const std::string layers = std::getenv("OPENCL_LAYERS");
  static void* const library = dlopen(layers.substr(0, layers.find(':')).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  reinterpret_cast<void (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

/// Sets the counts to zero. The next blocking call on `watched` is recorded too.
inline void start_counting(cl_command_queue watched = nullptr) { call("below_start_counting", watched); }

inline DriverCalls counts() {
  DriverCalls calls;
  call("below_read_counts", &calls);
  return calls;
}

/// For a forked child, which may hang in the driver on a lock of a thread that it lacks. From here on, launches, their
/// arguments and the release of a queue succeed without reaching the driver.
inline void cut_off_driver() { call("below_cut_off_driver"); }

/// After `count` more launches, one runs but then reports CL_OUT_OF_RESOURCES.
inline void fail_launch_after(int count) { call("below_fail_launch_after", count); }

/// After `count` more launches, flushes of one fail, and it stays in the driver, until release_held_launch().
inline void fail_flush_after(int count) { call("below_fail_flush_after", count); }
inline void release_held_launch() { call("below_release_held_launch"); }

}  // namespace below
