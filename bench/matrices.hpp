#pragma once

#include "bench/precision.hpp"
#include "bench/workload.hpp"

namespace clslice::bench {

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

/// Throws Error if the device lacks it.
void require_precision(const Rig& rig, Precision precision);

/// Of matrices whose stride is a multiple of `tile`.
std::size_t largest_matrix_size(const Rig& rig, Precision precision, std::size_t tile);

/// Throws Error if the device cannot hold them.
Matrices make_matrices(const Rig& rig, Precision precision, std::size_t size, std::size_t tile);

/// A workload that multiplies A by B into C.
class Product : public Workload {
 public:
  const cl::Buffer& output() const override { return matrices_.c; }
  const Matrices& matrices() const { return matrices_; }

 protected:
  explicit Product(Matrices matrices) : matrices_(std::move(matrices)) {}

 private:
  Matrices matrices_;
};

}  // namespace clslice::bench
