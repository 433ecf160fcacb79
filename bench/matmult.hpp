#pragma once

#include <vector>

#include "bench/calibration.hpp"
#include "bench/tiling.hpp"
#include "bench/workload.hpp"

namespace clslice::bench {

/// cl/matmult.cl, built for one device.
struct MatmultKernel {
  /// Takes the first of `tilings` that the device can run. Throws Error if there is none, or it lacks the precision.
  MatmultKernel(const Rig& rig, Precision wanted, const std::vector<Tiling>& tilings);
  MatmultKernel(const Rig& rig, Precision wanted) : MatmultKernel(rig, wanted, tilings_for(rig, wanted)) {}

  Precision precision;
  Tiling tiling{};
  cl::Kernel kernel;
};

/// Square matrices as cl/matmult.cl lays them out. The elements of A and B lie in [-1, 1).
struct Matrices {
  Precision precision;
  std::size_t size;
  std::size_t stride;
  cl::Buffer a;
  cl::Buffer b;
  cl::Buffer c;

  double gigaflop() const;
};

class Matmult final : public Workload {
 public:
  /// Throws Error if the device cannot hold the matrices.
  Matmult(const Rig& rig, MatmultKernel kernel, std::size_t size);

  /// For calibrate(). It refers to `rig` and `kernel`.
  static Scalable scalable(const Rig& rig, const MatmultKernel& kernel);

  void warm_up(Launcher& launcher) const override;
  void enqueue(Launcher& launcher) const override;
  const cl::Buffer& output() const override { return matrices_.c; }

  const Matrices& matrices() const { return matrices_; }

 private:
  void multiply(Launcher& launcher, const Matrices& matrices, std::size_t depth) const;

  MatmultKernel kernel_;
  Matrices matrices_;
  Matrices warm_up_matrices_;
};

}  // namespace clslice::bench
