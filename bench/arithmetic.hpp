#pragma once

#include <memory>

#include "bench/workload.hpp"

namespace clslice::bench {

/// cl/arithmetic.cl: every work-group costs the same, and memory plays no part.
class Arithmetic final : public Workload {
 public:
  /// Its wave is a small part of a millisecond, and its launch takes about `launch_time`.
  static std::unique_ptr<Workload> with_short_wave(const Rig& rig, const Options& options, Duration launch_time);

  /// One work-group alone takes about `group_time`.
  static std::unique_ptr<Workload> with_long_wave(const Rig& rig, const Options& options, Duration launch_time,
                                                  Duration group_time);

  void warm_up(Launcher& launcher) const override { run(launcher, warm_up_groups_, 1); }
  void enqueue(Launcher& launcher) const override { run(launcher, groups_, rounds_); }
  const cl::Buffer& output() const override { return slots_; }

 private:
  explicit Arithmetic(const Rig& rig);

  std::unique_ptr<Arithmetic> resized(std::size_t groups, std::size_t rounds) const;
  std::unique_ptr<Workload> lasting(const Rig& rig, const Options& options, Duration time, std::size_t rounds) const;
  void run(Launcher& launcher, std::size_t groups, std::size_t rounds) const;

  cl::Kernel kernel_;
  cl::Buffer slots_;
  std::size_t group_items_;
  std::size_t warm_up_groups_;
  std::size_t groups_ = 0;
  std::size_t rounds_ = 0;
};

}  // namespace clslice::bench
