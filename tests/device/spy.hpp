// This executable defines some of OpenCL's functions itself and passes each call on to the loader. The library's calls
// bind to them, so tests see and steer what it does without reaching behind its API.
#pragma once

#include <CL/opencl.hpp>
#include <functional>
#include <map>
#include <string>

namespace clslice::testing::spy {

/// References taken and not yet released, by kind of object. Kinds that balance are left out. A negative count can
/// also mean that a call which creates references is missing from spy.cpp.
std::map<std::string, int> open_references();

/// How many programs have been created from source.
int all_sources();

/// How many programs have been created from a source that contains `watched_text`.
int watched_sources();
constexpr const char* watched_text = "/* watched */";

/// How many launches have had a global offset of zero in every dimension.
int launches_at_zero();

/// While it exists, `hook` is called before each enqueue of the named kernel, on the enqueueing thread, with the number
/// of earlier ones. Any result but CL_SUCCESS is returned in place of the driver's.
class EnqueueHook {
 public:
  EnqueueHook(std::string kernel_name, std::function<cl_int(int)> hook);
  ~EnqueueHook();
  EnqueueHook(const EnqueueHook&) = delete;
  EnqueueHook& operator=(const EnqueueHook&) = delete;

  cl_int before_enqueue(cl_kernel kernel);

 private:
  std::string kernel_name_;
  std::function<cl_int(int)> hook_;
  int enqueues_ = 0;
};

}  // namespace clslice::testing::spy
