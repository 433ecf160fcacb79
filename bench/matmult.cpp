#include "bench/matmult.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "bench/rounding.hpp"
#include "bench/transfer.hpp"
#include "embedded/matmult_source.hpp"

namespace clslice::bench {
namespace {

std::size_t largest_matrix_size(const Rig& rig, const MatmultKernel& kernel) {
  constexpr cl_ulong matrices_held = 5;  // A, B, C, CLBlast's C, and room for its workspace.
  constexpr cl_ulong most_clblast_elements = std::numeric_limits<int>::max();
  const cl_ulong bytes =
      std::min({rig.device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(), cl_ulong{std::numeric_limits<std::size_t>::max()},
                rig.device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / matrices_held});
  const cl_ulong elements = std::min(bytes / bytes_of(kernel.precision), most_clblast_elements);
  return static_cast<std::size_t>(std::sqrt(static_cast<double>(elements))) / kernel.tiling.edge * kernel.tiling.edge;
}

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

Matrices make_matrices(const Rig& rig, const MatmultKernel& kernel, std::size_t size) {
  if (const std::size_t largest = largest_matrix_size(rig, kernel); size > largest) {
    throw Error(Error::Kind::bad_input,
                fmt::format("matrices of size {} are too large for {}: the largest size in {} precision is {}", size,
                            rig.device_name(), name_of(kernel.precision), largest));
  }
  const std::size_t stride = round_up(size, kernel.tiling.edge);
  const auto allocate = [&] {
    return cl::Buffer(rig.context, CL_MEM_READ_WRITE, stride * stride * bytes_of(kernel.precision));
  };
  Matrices matrices{kernel.precision, size, stride, allocate(), allocate(), allocate()};
  (kernel.precision == Precision::fp32 ? fill_inputs<float> : fill_inputs<double>)(rig, matrices);
  return matrices;
}

std::size_t size_with_more_tiles_than_units(const Rig& rig, const Tiling& tiling) {
  return tiling.edge * (static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(rig.compute_units()))) + 1);
}

}  // namespace

MatmultKernel::MatmultKernel(const Rig& rig, Precision wanted, const std::vector<Tiling>& tilings) : precision(wanted) {
  if (precision == Precision::fp64 &&
      rig.device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") == std::string::npos) {
    throw Error(
        Error::Kind::bad_input,
        fmt::format("{} has no double precision: use --precision single, or another --device", rig.device_name()));
  }
  for (const Tiling& candidate : tilings) {
    if (candidate.items() > rig.device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()) continue;
    if (candidate.local_bytes(precision) > rig.device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()) continue;
    tiling = candidate;
    kernel = rig.build_kernel(embedded::matmult_source, "matmult", tiling.build_options(precision));
    if (tiling.items() <= kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device)) return;
  }
  throw Error(Error::Kind::failure, fmt::format("{} cannot run the matrix multiply's work-groups of {} items",
                                                rig.device_name(), tilings.back().items()));
}

double Matrices::gigaflop() const { return 2e-9 * std::pow(static_cast<double>(size), 3); }

Matmult::Matmult(const Rig& rig, MatmultKernel kernel, std::size_t size)
    : kernel_(std::move(kernel)),
      matrices_(make_matrices(rig, kernel_, size)),
      warm_up_matrices_(make_matrices(rig, kernel_, size_with_more_tiles_than_units(rig, kernel_.tiling))) {}

Scalable Matmult::scalable(const Rig& rig, const MatmultKernel& kernel) {
  const auto make = [&rig, &kernel](std::size_t size) { return std::make_unique<Matmult>(rig, kernel, size); };
  return {make, 3, kernel.tiling.edge, largest_matrix_size(rig, kernel)};
}

void Matmult::warm_up(Launcher& launcher) const { multiply(launcher, warm_up_matrices_, 1); }

void Matmult::enqueue(Launcher& launcher) const { multiply(launcher, matrices_, matrices_.size); }

void Matmult::multiply(Launcher& launcher, const Matrices& matrices, std::size_t depth) const {
  const std::size_t tiles = matrices.stride / kernel_.tiling.edge;
  const std::size_t items = kernel_.tiling.items();
  launcher.launch(
      kernel_.kernel, {tiles * items, tiles}, {items, 1},
      {static_cast<cl_uint>(depth), static_cast<cl_uint>(matrices.stride), matrices.a, matrices.b, matrices.c});
}

}  // namespace clslice::bench
