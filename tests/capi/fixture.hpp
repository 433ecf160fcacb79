#pragma once

#include <clslice/clslice.h>
#include <gmock/gmock.h>

#include <thread>

#include "support/rig.hpp"

namespace clslice::testing {

using ::testing::Each;
using ::testing::HasSubstr;

#define EXPECT_OK(call) EXPECT_EQ(call, CLSLICE_SUCCESS) << clslice_last_error()

inline void expect_error(clslice_status status, clslice_status expected, const char* words) {
  EXPECT_EQ(status, expected) << clslice_last_error();
  EXPECT_THAT(clslice_last_error(), HasSubstr(words));
}

/// The process is intercepted, with slices of at most 4 work-groups, a budget of 60 s, and its warnings kept.
class CApi : public ::testing::Test, protected Rig {
 protected:
  static constexpr std::size_t groups = 32;

  ~CApi() override {
    clslice_cancel_queue(queue());
    clFinish(queue());
    clslice_set_option("cascade", nullptr);
    while (clslice_next_warning() != nullptr) continue;
  }

  static clslice_status enqueue(const cl::CommandQueue& on, const cl::Kernel& kernel, std::size_t count,
                                cl::Event* event = nullptr, const cl::Event* awaited = nullptr) {
    const std::size_t one = 1;
    return clslice_enqueue_nd_range_kernel(on(), kernel(), 1, nullptr, &count, &one, awaited != nullptr ? 1 : 0,
                                           awaited != nullptr ? &(*awaited)() : nullptr,
                                           event != nullptr ? &(*event)() : nullptr);
  }

  /// Appends a digit to the first `count` numbers of `out`, by OpenCL's own call.
  cl::Event append(const cl::CommandQueue& on, cl_uint digit, std::size_t count = groups,
                   const std::vector<cl::Event>& wait_list = {}) {
    cl::Event event;
    appender.setArg(0, out);
    appender.setArg(1, digit);
    on.enqueueNDRangeKernel(appender, cl::NullRange, count, 1, &wait_list, &event);
    return event;
  }

  /// A job that runs for hours unless it is stopped. It has begun when this returns.
  cl::Event start_endless() {
    cl::Kernel idle(program, "idle");
    idle.setArg(0, out);
    cl::Event event;
    EXPECT_OK(enqueue(queue, idle, std::size_t{1} << 29U, &event));
    while (progress(event).finished_groups == 0 && clslice_wait(event(), 1) == CLSLICE_TIMED_OUT) continue;
    return event;
  }

  /// Repeats a launch of one group until it goes straight to the driver, and returns that one's event.
  cl::Event learn_short_launch() {
    cl::Event event;
    for (int count = 0; count < 100 && (count == 0 || progress(event).is_job != 0); ++count)
      (event = append(queue, 0, 1)).wait();
    EXPECT_EQ(progress(event).is_job, 0);
    return event;
  }

  static clslice_progress progress(const cl::Event& event) {
    clslice_progress result{};
    EXPECT_OK(clslice_get_progress(event(), &result, sizeof result));
    return result;
  }

  static clslice_statistics statistics(const cl::Event& event) {
    clslice_statistics result{};
    EXPECT_OK(clslice_get_statistics(event(), &result, sizeof result));
    return result;
  }

  const cl::Program program = compile(R"(
    kernel void append(global uint* out, uint digit) { out[get_global_id(0)] = out[get_global_id(0)] * 10 + digit; }
    kernel void idle(global uint* out) { if (get_global_id(0) == 1 << 30) *out = 1; })");
  cl::Kernel appender{program, "append"};
  const cl::Buffer out = zeros(groups);
};

}  // namespace clslice::testing
