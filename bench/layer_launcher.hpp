#pragma once

#include "bench/launcher.hpp"

namespace clslice::bench {

/// Calls intercept(), and so comes before any OpenCL call. Returns false if the loader takes no layers.
/// Of `options`, each LayerLauncher replaces the budget, the share and on_warning.
bool start_layer(Options options);

/// The calls of a WholeLauncher, on a queue that the layer sees. The process has one layer, which keeps what it has
/// learnt, so have one of these at a time. Its statistics count a batch as a slice, and know nothing of waves.
class LayerLauncher final : public PlainLauncher {
 public:
  /// Throws Error unless start_layer() has succeeded.
  LayerLauncher(const Rig& rig, const Options& options);
  ~LayerLauncher() override;

 private:
  Statistics take_other_slices() override;
};

}  // namespace clslice::bench
