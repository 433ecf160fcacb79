#pragma once

#include "bench/calibration.hpp"
#include "bench/workload.hpp"

namespace clslice::bench {

/// cl/filter.cl, on a square image.
class Filter final : public Workload {
 public:
  /// Its image is sized so that a launch takes `launch_time`, up to 16384 x 16384.
  Filter(const Rig& rig, const Options& options, Duration launch_time);

  std::size_t edge() const { return edge_; }

  void warm_up(Launcher& launcher) const override { enqueue(launcher); }
  void enqueue(Launcher& launcher) const override;
  const cl::Buffer& output() const override { return out_; }

 private:
  void resize(const Rig& rig, std::size_t edge);

  cl::Kernel blur_;
  cl::Kernel paint_;
  cl::NDRange group_;
  std::size_t edge_ = 0;
  cl::Buffer in_;
  cl::Buffer out_;
};

}  // namespace clslice::bench
