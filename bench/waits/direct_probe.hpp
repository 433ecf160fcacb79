#pragma once

#include <CL/cl_icd.h>

#include <functional>

#include "bench/rig.hpp"
#include "clslice/duration.hpp"

namespace clslice::bench {

/// A tiny kernel on a queue of its own. It calls the driver's own dispatch table, so no layer can delay it or favour
/// it.
class DirectProbe {
 public:
  explicit DirectProbe(const Rig& rig);
  ~DirectProbe();

  DirectProbe(const DirectProbe&) = delete;
  DirectProbe& operator=(const DirectProbe&) = delete;

  /// Runs `work`, while another thread sends the kernel every few milliseconds.
  Duration longest_wait_beside(const std::function<void()>& work) const;

 private:
  Duration send() const;

  const cl_icd_dispatch& driver_;
  cl::Kernel kernel_;
  cl::Buffer pixels_;
  cl_command_queue queue_ = nullptr;
  bool polls_;
};

}  // namespace clslice::bench
