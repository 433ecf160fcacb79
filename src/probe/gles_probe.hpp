#pragma once

#include "probe/driver_process.hpp"
#include "probe/probe.hpp"

namespace clslice {

/// Real OpenGL ES frames, drawn by clslice-frames in a process of its own, as a compositor's are.
class GlesProbe final : public Probe {
 public:
  /// Throws Error unless EGL has a renderer of this gpu_family.
  explicit GlesProbe(const std::string& family);

  void draw_frame() override;
  std::string description() const override { return "OpenGL ES frames in a separate process, on " + renderer_; }

 private:
  std::string next_answer(Duration patience);

  DriverProcess child_;
  std::string renderer_;
};

}  // namespace clslice
