#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

using Words = std::vector<cl_uint>;

/// Slicing is forced: a launch of `items` becomes at least `slices_each` slices, and one of `few_items` is short.
inline constexpr std::size_t group_size = 16;
inline constexpr std::size_t most_groups = 4;
inline constexpr std::size_t slices_each = 8;
inline constexpr std::size_t items = group_size * most_groups * slices_each;
inline constexpr std::size_t few_items = group_size;

/// The result depends on the order of launches, and on functions that a plain offset would change.
inline constexpr const char* source = R"(
  kernel void mix_in(global uint* data, uint salt) {
    size_t i = get_global_id(0);
    data[i] = data[i] * 31 + salt + get_group_id(0) * get_num_groups(0);
  })";

/// What that kernel makes of `data`.
Words mixed(Words data, cl_uint salt, std::size_t count = items);

/// What clslice has told the program.
struct Seen {
  std::size_t slices = 0;
  std::size_t batches = 0;
  std::vector<std::string> warnings;
};

bool is_intercepted();

/// Whether a barrier on a user event holds up its own queue, and no other, on the driver under test.
bool has_working_gates();

/// Polls until `condition` holds. The limit, after which it gives false, only keeps a broken test from hanging.
bool eventually(const std::function<bool()>& condition);

/// For the statement of a death test, whose hang would otherwise outlive the suite.
void end_this_process_if_it_hangs();

/// The tests keep to OpenCL 1.2's declarations, and get later functions from here.
template <class Function>
Function* entry_point(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

class LayerTest : public testing::Test {
 protected:
  LayerTest();

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Program program;
  cl::Kernel kernel;
  cl::Buffer buffer;
  const Words zeros = Words(items);

  bool is_on(const char* name) const {
    return (device.getInfo<CL_DEVICE_VENDOR>() + device.getInfo<CL_DEVICE_NAME>()).find(name) != std::string::npos;
  }

  cl::Buffer make_buffer() const;
  cl::Kernel kernel_of(const cl::Program& built) const { return {built, "mix_in"}; }

  static cl::Event launch(const cl::CommandQueue& on, cl::Kernel& code, const cl::Buffer& data, cl_uint salt,
                          std::size_t count = items, const std::vector<cl::Event>& waits = {});
  cl::Event launch(cl_uint salt, std::size_t count = items, const std::vector<cl::Event>& waits = {}) {
    return launch(queue, kernel, buffer, salt, count, waits);
  }

  static void launch_without_event(const cl::CommandQueue& on, cl::Kernel& code, const cl::Buffer& data, cl_uint salt);
  void launch_without_event(cl_uint salt) { launch_without_event(queue, kernel, buffer, salt); }

  /// A queue whose commands go straight to the driver.
  cl::CommandQueue exempt_queue() const;

  Words read(const cl::Buffer& data) const;
  Words read() const { return read(buffer); }

  /// Since the test began.
  static Seen seen();

  /// That so many launches were cut, if clslice is there, with no warning but the one about failing gates.
  static void expect_sliced(std::size_t launches = 1);
};

inline cl_int status_of(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }
