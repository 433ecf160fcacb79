#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "engine/device.hpp"

namespace clslice {

/// Finds what is known about the kernels that are submitted through the API. It sees neither their builds nor their
/// release, so it asks the driver about both. Thread-safe.
class KernelRegistry {
 public:
  /// Throws Error.
  std::shared_ptr<Kernel> find(Device& device, cl_kernel kernel);

 private:
  struct Entry {
    ProgramHandle original;  // Keeps the handle from being reused for another program.
    std::string options;
    bool may_change = false;
    std::shared_ptr<Program> program;
    std::map<std::string, std::shared_ptr<Kernel>> kernels;
  };

  static Entry describe(Device& device, cl_program program, std::string options);
  void forget_released();

  std::mutex mutex_;
  std::map<std::pair<cl_program, cl_device_id>, Entry> entries_;
};

}  // namespace clslice
