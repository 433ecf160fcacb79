#pragma once

#include <memory>
#include <vector>

#include "bench/workload.hpp"

namespace clslice::bench {

/// The kernels of cl/arithmetic.cl, in which memory plays no part.
class Arithmetic final : public Workload {
 public:
  /// Every work-group costs the same, a wave is a small part of a millisecond, and the launch takes about
  /// `launch_time`.
  static std::unique_ptr<Workload> with_short_wave(const Rig& rig, const Options& options, Duration launch_time);

  /// The same, but one work-group alone takes about `group_time`.
  static std::unique_ptr<Workload> with_long_wave(const Rig& rig, const Options& options, Duration launch_time,
                                                  Duration group_time);

  /// A launch of a few groups for each compute unit, which takes about `launch_time`.
  static std::unique_ptr<Workload> small(const Rig& rig, const Options& options, Duration launch_time);

  // Each of these takes about `time`, and its most expensive wave takes well under a millisecond.

  /// Launches of one range: four cheap ones, then one with 100 times the rounds, and all that again.
  static std::unique_ptr<Workload> with_jumps(const Rig& rig, const Options& options, Duration time);
  static std::unique_ptr<Workload> halves(const Rig& rig, const Options& options, Duration time);
  static std::unique_ptr<Workload> mandelbrot(const Rig& rig, const Options& options, Duration time);

  void warm_up(Launcher& launcher) const override { run(launcher, warm_up_size_, warm_up_rounds_); }
  void enqueue(Launcher& launcher) const override;
  const cl::Buffer& output() const override { return slots_; }

 private:
  enum class Shape { uniform, halves, mandelbrot };
  using Rounds = std::vector<std::size_t>;  // The rounds of each launch in an iteration.

  Arithmetic(const Rig& rig, Shape shape);

  std::unique_ptr<Arithmetic> resized(std::size_t size, Rounds rounds) const;
  std::unique_ptr<Workload> lasting(const Rig& rig, const Options& options, Duration time, const Rounds& rounds) const;
  void run(Launcher& launcher, std::size_t size, std::size_t rounds) const;

  Shape shape_;
  cl::Kernel kernel_;
  cl::Buffer slots_;
  std::size_t group_width_;
  std::size_t warm_up_size_;
  std::size_t warm_up_rounds_;  // Enough that the launch is not known to be small, or no twin would be built.
  std::size_t size_ = 0;        // In groups along each dimension.
  Rounds rounds_;
};

}  // namespace clslice::bench
