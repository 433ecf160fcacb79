#pragma once

#include <map>
#include <mutex>

#include "intake/device.hpp"

namespace clslice {

/// `il` is its SPIR-V, if it has any.
Origin sourceless_origin(std::string il = {});

/// How one of the program's cl_programs was made, and what has been learnt of its kernels. Thread-safe.
class ProgramRecord {
 public:
  /// With source, a recipe comes with each build. Without, set_origin() says what is known.
  explicit ProgramRecord(cl_program handle) : id(handle) {}
  ProgramRecord(cl_program handle, std::string text) : id(handle), source(std::move(text)) {}

  cl_program const id;
  const std::optional<std::string> source;
  std::atomic<std::size_t> kernel_objects{0};

  /// A null `device` stands for all.
  void set_origin(cl_device_id device, Origin origin);
  Origin origin(cl_device_id device) const;

  /// Its kernels on that device will use `program`, which was made from the origin now set.
  void adopt(cl_device_id device, std::shared_ptr<Program> program);

  /// `sample` is one of its kernels. Throws Error.
  std::shared_ptr<Kernel> kernel(Device& device, cl_kernel sample);

 private:
  struct Build {
    std::shared_ptr<Program> program;
    std::map<std::string, std::shared_ptr<Kernel>> kernels;
  };

  mutable std::recursive_mutex mutex_;  // Held while the driver is queried, but never by the engine.
  std::map<cl_device_id, Origin> origins_;
  std::map<cl_device_id, Build> builds_;
};

}  // namespace clslice
