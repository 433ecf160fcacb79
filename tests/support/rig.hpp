#pragma once

#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <string>
#include <vector>

namespace clslice::testing {

/// A context and a queue on the device that OCL_ICD_VENDORS leaves in sight, and the chores of a test that uses them.
struct Rig {
  cl::Device device{find_device()};
  cl::Context context{device};
  cl::CommandQueue queue{context, device};

  /// Whether `name` is part of the platform's name.
  bool is_on(const std::string& name) const {
    return cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>().find(name) !=
           std::string::npos;
  }

  cl::Program compile(const std::string& source, const std::string& options = "") const {
    cl::Program program(context, source);
    build(program, options);
    return program;
  }

  /// The same code, as a program that has its own cache loads it.
  cl::Program from_binary(const cl::Program& original) const {
    cl::Program program(context, {device}, original.getInfo<CL_PROGRAM_BINARIES>());
    build(program);
    return program;
  }

  template <class T>
  cl::Buffer upload(std::vector<T> values) const {
    return {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()};
  }

  template <class T = cl_uint>
  cl::Buffer zeros(std::size_t count) const {
    return upload(std::vector<T>(count));
  }

  /// Reads behind whatever is in `queue`.
  template <class T = cl_uint>
  std::vector<T> download(const cl::Buffer& buffer) const {
    std::vector<T> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data());
    return values;
  }
};

}  // namespace clslice::testing
