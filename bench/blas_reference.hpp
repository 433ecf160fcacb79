// CLBlast, as a workload and as the reference for any product.
#pragma once

#include "bench/calibration.hpp"
#include "bench/matrices.hpp"

namespace clslice::bench {

/// One call of CLBlast's GEMM, which only the layer can slice.
class BlasMultiply final : public Product {
 public:
  /// Throws Error if the device lacks the precision, or cannot hold the matrices.
  BlasMultiply(const Rig& rig, Precision precision, std::size_t size);

  /// The size, up to `largest` and in whole tiles of CLBlast's, at which a call takes about `time`.
  static std::size_t size_lasting(const Rig& rig, const Options& options, Precision precision, Duration time,
                                  std::size_t largest);

  void warm_up(Launcher& launcher) const override { enqueue(launcher); }
  void enqueue(Launcher& launcher) const override;
  cl::Buffer scratch() const override { return workspace_; }

 private:
  cl::Buffer workspace_;  // Otherwise CLBlast would allocate one in every call.
};

struct Verification {
  std::size_t wrong_elements = 0;
  double clblast_gflops = 0;

  /// The edge of the blocks that CLBlast multiplied; the matrix size if it made one call.
  std::size_t clblast_block = 0;

  /// In a build without CLBlast, the host checks a sum of each row of C, and `wrong_elements` counts rows.
  bool is_by_host() const { return clblast_block == 0; }
};

/// Compares every element of C with CLBlast's product. CLBlast runs unsliced, in blocks that take at most about
/// `longest_call` each.
Verification verify(const Rig& rig, const Matrices& matrices, Duration longest_call);

}  // namespace clslice::bench
