#pragma once

#include <vector>

#include "bench/calibration.hpp"
#include "bench/matrices.hpp"
#include "bench/tiling.hpp"

namespace clslice::bench {

/// cl/matmult.cl, built for one device.
struct MatmultKernel {
  /// Takes the first of `tilings` that the device can run. Throws Error if there is none, or it lacks the precision.
  MatmultKernel(const Rig& rig, Precision wanted, const std::vector<Tiling>& tilings);
  MatmultKernel(const Rig& rig, Precision wanted) : MatmultKernel(rig, wanted, tilings_for(rig, wanted)) {}

  /// The same, with its loop along the shared dimension marked.
  MatmultKernel resumable(const Rig& rig) const;

  Precision precision;
  Tiling tiling{};
  cl::Kernel kernel;
};

class Matmult final : public Product {
 public:
  /// Throws Error if the device cannot hold the matrices.
  Matmult(const Rig& rig, MatmultKernel kernel, std::size_t size);

  /// For calibrate(). It refers to `rig` and `kernel`.
  static Scalable scalable(const Rig& rig, const MatmultKernel& kernel);

  /// Whether one wave would take longer than the budget, estimated from multiplies with a short inner dimension that do
  /// not. They overwrite the output.
  bool wave_exceeds_budget(const Rig& rig, Options options) const;

  /// Switches to the kernel's resumable form.
  void make_resumable(const Rig& rig) { kernel_ = kernel_.resumable(rig); }

  void warm_up(Launcher& launcher) const override;
  void enqueue(Launcher& launcher) const override;

 private:
  void multiply(Launcher& launcher, const Matrices& matrices, std::size_t depth) const;

  MatmultKernel kernel_;
  Matrices warm_up_matrices_;
};

}  // namespace clslice::bench
