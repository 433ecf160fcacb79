#pragma once

#include "bench/workload.hpp"

namespace clslice::bench {

/// Launches of one work-item with nothing else between them, to show what an enqueue costs the host.
class Burst final : public Workload {
 public:
  static constexpr std::size_t launches = 500;

  Burst(const Rig& rig, bool asks_for_events);

  void warm_up(Launcher& launcher) const override { enqueue(launcher); }
  void enqueue(Launcher& launcher) const override;
  const cl::Buffer& output() const override { return counter_; }

 private:
  cl::Kernel kernel_;
  cl::Buffer counter_;
  bool asks_for_events_;
};

}  // namespace clslice::bench
