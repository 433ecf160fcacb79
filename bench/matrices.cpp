#include "bench/matrices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "bench/rounding.hpp"
#include "bench/transfer.hpp"

namespace clslice::bench {
namespace {

// A plain congruential generator: <random> takes seconds over the billion elements that a large GPU needs.
class Noise {
 public:
  double next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(state_ >> 11) * 0x1p-52 - 1;
  }

 private:
  std::uint64_t state_ = 1;
};

template <class Real>
void fill_inputs(const Rig& rig, const Matrices& matrices) {
  const std::size_t line_bytes = matrices.stride * sizeof(Real);
  const std::size_t lines_per_piece = divide_up(transfer_bytes, line_bytes);
  Noise noise;
  std::vector<Real> piece;
  for (const cl::Buffer& buffer : {matrices.a, matrices.b}) {
    for (std::size_t first = 0; first < matrices.stride; first += lines_per_piece) {
      const std::size_t lines = std::min(lines_per_piece, matrices.stride - first);
      piece.assign(lines * matrices.stride, 0);
      for (std::size_t line = 0; line < lines && first + line < matrices.size; ++line) {
        std::generate_n(&piece[line * matrices.stride], matrices.size, [&] { return static_cast<Real>(noise.next()); });
      }
      rig.whole_queue.enqueueWriteBuffer(buffer, CL_TRUE, first * line_bytes, lines * line_bytes, piece.data());
    }
  }
}

}  // namespace

double Matrices::gigaflop() const { return 2e-9 * std::pow(static_cast<double>(size), 3); }

void require_precision(const Rig& rig, Precision precision) {
  if (precision == Precision::fp64 &&
      rig.device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") == std::string::npos) {
    throw Error(
        Error::Kind::bad_input,
        fmt::format("{} has no double precision: use --precision single, or another --device", rig.device_name()));
  }
}

std::size_t largest_matrix_size(const Rig& rig, Precision precision, std::size_t tile) {
  constexpr cl_ulong matrices_held = 5;  // A, B, C, CLBlast's C, and room for its workspace.
  constexpr cl_ulong most_clblast_elements = std::numeric_limits<int>::max();
  const cl_ulong elements = std::min(rig.largest_buffer(matrices_held) / bytes_of(precision), most_clblast_elements);
  return static_cast<std::size_t>(std::sqrt(static_cast<double>(elements))) / tile * tile;
}

Matrices make_matrices(const Rig& rig, Precision precision, std::size_t size, std::size_t tile) {
  if (const std::size_t largest = largest_matrix_size(rig, precision, tile); size > largest) {
    throw Error(Error::Kind::bad_input,
                fmt::format("matrices of size {} are too large for {}: the largest size in {} precision is {}", size,
                            rig.device_name(), name_of(precision), largest));
  }
  const std::size_t stride = round_up(size, tile);
  const auto allocate = [&] {
    return cl::Buffer(rig.context, CL_MEM_READ_WRITE, stride * stride * bytes_of(precision));
  };
  Matrices matrices{precision, size, stride, allocate(), allocate(), allocate()};
  (precision == Precision::fp32 ? fill_inputs<float> : fill_inputs<double>)(rig, matrices);
  return matrices;
}

}  // namespace clslice::bench
