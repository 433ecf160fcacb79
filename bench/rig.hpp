#pragma once

#include <CL/opencl.hpp>
#include <string>

namespace clslice::bench {

/// The device under test, and every queue that a benchmark uses on it.
struct Rig {
  /// `selector` is as find_device takes it. Any call of start_layer() comes first.
  explicit Rig(const std::string& selector);

  std::string device_name() const { return device.getInfo<CL_DEVICE_NAME>(); }
  bool is_gpu() const;
  std::size_t compute_units() const { return device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(); }

  /// In bytes, if the device is to hold `count` such buffers.
  cl_ulong largest_buffer(cl_ulong count) const;

  cl::Kernel build_kernel(const char* source, const char* name, const std::string& options = "") const;

  cl::Device device;
  cl::Context context;
  cl::CommandQueue sliced_queue;
  cl::CommandQueue whole_queue;  ///< The baseline, and untimed work such as set-up. It must never be sliced.
  cl::CommandQueue probe_queue;  ///< It must never be sliced or paced.
  cl::Kernel digest_kernel;
};

}  // namespace clslice::bench
