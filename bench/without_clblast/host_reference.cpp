// Replaces blas_reference.cpp in a build without CLBlast.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "bench/blas_reference.hpp"
#include "bench/rounding.hpp"
#include "bench/transfer.hpp"

namespace clslice::bench {
namespace {

[[noreturn]] void refuse_clblast() {
  throw Error(Error::Kind::bad_input, "this build has no CLBlast; use --kernel own, or build clslice from source");
}

/// Calls `visit` with the number and the first element of each row, as it is stored.
template <class Real, class Visit>
void for_each_row(const Rig& rig, const Matrices& matrices, const cl::Buffer& matrix, const Visit& visit) {
  const std::size_t row_bytes = matrices.stride * sizeof(Real);
  const std::size_t rows_per_piece = std::min(divide_up(transfer_bytes, row_bytes), matrices.size);
  std::vector<Real> piece(rows_per_piece * matrices.stride);
  for (std::size_t first = 0; first < matrices.size; first += rows_per_piece) {
    const std::size_t rows = std::min(rows_per_piece, matrices.size - first);
    rig.whole_queue.enqueueReadBuffer(matrix, CL_TRUE, first * row_bytes, rows * row_bytes, piece.data());
    for (std::size_t row = 0; row < rows; ++row) visit(first + row, &piece[row * matrices.stride]);
  }
}

/// Freivalds's test: C x = A (B x) for a vector x of random signs. A board's CPU would take minutes over all of A B.
template <class Real>
std::size_t count_wrong_rows(const Rig& rig, const Matrices& matrices) {
  const std::size_t size = matrices.size;
  std::vector<double> signs(size);
  std::mt19937 random;
  std::generate(signs.begin(), signs.end(), [&] { return random() % 2 == 0 ? 1 : -1; });
  const auto signed_sum = [&](const Real* row) { return std::inner_product(signs.begin(), signs.end(), row, 0.0); };

  std::vector<double> of_b(size);
  for_each_row<Real>(rig, matrices, matrices.b, [&](std::size_t k, const Real* row) { of_b[k] = signed_sum(row); });
  std::vector<double> expected(size);
  for_each_row<Real>(rig, matrices, matrices.a, [&](std::size_t k, const Real* column) {  // A is stored transposed.
    for (std::size_t i = 0; i < size; ++i) expected[i] += column[i] * of_b[k];
  });

  // An element is off by well under size * epsilon, and the errors of a row add like a random walk.
  const double tolerance = 4 * std::numeric_limits<Real>::epsilon() * std::pow(static_cast<double>(size), 1.5);
  std::size_t wrong = 0;
  for_each_row<Real>(rig, matrices, matrices.c, [&](std::size_t i, const Real* row) {
    const bool close = std::abs(signed_sum(row) - expected[i]) <= tolerance;  // False for a NaN.
    wrong += close ? 0 : 1;
  });
  return wrong;
}

}  // namespace

BlasMultiply::BlasMultiply(const Rig& /*rig*/, Precision /*precision*/, std::size_t /*size*/) : Product({}) {
  refuse_clblast();
}

std::size_t BlasMultiply::size_lasting(const Rig& /*rig*/, const Options& /*options*/, Precision /*precision*/,
                                       Duration /*time*/, std::size_t /*largest*/) {
  refuse_clblast();
}

void BlasMultiply::enqueue(Launcher& /*launcher*/) const { refuse_clblast(); }

Verification verify(const Rig& rig, const Matrices& matrices, Duration /*longest_call*/) {
  return {(matrices.precision == Precision::fp32 ? count_wrong_rows<float> : count_wrong_rows<double>)(rig, matrices)};
}

}  // namespace clslice::bench
