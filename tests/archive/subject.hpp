// One launch that can be both sliced and suspended, and its right result.
#pragma once

#include <CL/cl.h>

#include <array>
#include <stdexcept>
#include <string>

namespace clslice::testing {

class Subject {
 public:
  static constexpr std::size_t items = 32;
  static constexpr std::size_t group_items = 2;
  static constexpr cl_uint steps = 200;

  Subject() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
    const char* source = R"(
      kernel void walk(global uint* out, uint steps) {
        uint x = get_group_id(0) * 100 + get_local_id(0);
        for (uint i = 0; i < steps; ++i) x = x * 1664525u + i;
        out[get_global_id(0)] = x;
      })";
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, items * sizeof(cl_uint), nullptr, nullptr);
  }

  static void check(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error("OpenCL failed with status " + std::to_string(status));
  }

  void check_result() const {
    std::array<cl_uint, items> found{};
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof found, found.data(), 0, nullptr, nullptr));
    for (std::size_t item = 0; item < items; ++item) {
      auto x = static_cast<cl_uint>(item / group_items * 100 + item % group_items);
      for (cl_uint i = 0; i < steps; ++i) x = x * 1664525U + i;
      if (found[item] != x) throw std::runtime_error("item " + std::to_string(item) + " is wrong");
    }
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_program program = nullptr;
  cl_mem out = nullptr;
};

}  // namespace clslice::testing
