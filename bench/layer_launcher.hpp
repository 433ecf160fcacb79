#pragma once

#include "bench/launcher.hpp"

namespace clslice::bench {

/// Calls intercept(), so it must come before any OpenCL call. Returns false if the loader does not support layers. Each
/// LayerLauncher replaces the budget, the share and on_warning of `options`.
bool start_layer(Options options);

/// Makes the same calls as a WholeLauncher, on a queue that the layer sees. The process has one layer, which keeps what
/// it has learnt, so use only one of these at a time. Its statistics count a batch as a slice, and say nothing about
/// waves.
class LayerLauncher final : public PlainLauncher {
 public:
  /// Throws Error unless start_layer() has succeeded.
  LayerLauncher(const Rig& rig, const Options& options);
  ~LayerLauncher() override;

 private:
  Statistics take_other_slices() override;
};

}  // namespace clslice::bench
