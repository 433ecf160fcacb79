#pragma once

#include <memory>

#include "bench/rig.hpp"
#include "probe/probe.hpp"

namespace clslice::bench {

/// A probe in the same process: a small kernel on a plain second queue.
class KernelProbe final : public Probe {
 public:
  /// `hertz` is only for its description: a FrameLoop sets the pace.
  explicit KernelProbe(const Rig& rig, unsigned hertz = 60);

  void draw_frame() override;
  std::string description() const override {
    return "a same-process stand-in for the UI (a small kernel at " + std::to_string(hertz_) + " Hz on a second queue)";
  }

 private:
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::Buffer pixels_;
  bool polls_;
  unsigned hertz_;
};

enum class ProbeKind { automatic, kernel, gles };

/// `automatic` draws real frames if the GPU drives a display, and warns if it cannot. Throws Error.
std::unique_ptr<Probe> make_probe(const Rig& rig, ProbeKind kind);

}  // namespace clslice::bench
