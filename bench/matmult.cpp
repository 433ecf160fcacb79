#include "bench/matmult.hpp"

#include <fmt/format.h>

#include <cmath>

#include "embedded/matmult_source.hpp"

namespace clslice::bench {
namespace {

std::size_t size_with_more_tiles_than_units(const Rig& rig, const Tiling& tiling) {
  return tiling.edge * (static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(rig.compute_units()))) + 1);
}

}  // namespace

MatmultKernel::MatmultKernel(const Rig& rig, Precision wanted, const std::vector<Tiling>& tilings) : precision(wanted) {
  require_precision(rig, precision);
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

Matmult::Matmult(const Rig& rig, MatmultKernel kernel, std::size_t size)
    : Product(make_matrices(rig, kernel.precision, size, kernel.tiling.edge)),
      kernel_(std::move(kernel)),
      warm_up_matrices_(make_matrices(rig, kernel_.precision, size_with_more_tiles_than_units(rig, kernel_.tiling),
                                      kernel_.tiling.edge)) {}

Scalable Matmult::scalable(const Rig& rig, const MatmultKernel& kernel) {
  const auto make = [&rig, &kernel](std::size_t size) { return std::make_unique<Matmult>(rig, kernel, size); };
  return {make, 3, kernel.tiling.edge, largest_matrix_size(rig, kernel.precision, kernel.tiling.edge)};
}

void Matmult::warm_up(Launcher& launcher) const { multiply(launcher, warm_up_matrices_, 1); }

void Matmult::enqueue(Launcher& launcher) const { multiply(launcher, matrices(), matrices().size); }

void Matmult::multiply(Launcher& launcher, const Matrices& matrices, std::size_t depth) const {
  const std::size_t tiles = matrices.stride / kernel_.tiling.edge;
  const std::size_t items = kernel_.tiling.items();
  launcher.launch(
      kernel_.kernel, {tiles * items, tiles}, {items, 1},
      {static_cast<cl_uint>(depth), static_cast<cl_uint>(matrices.stride), matrices.a, matrices.b, matrices.c});
}

}  // namespace clslice::bench
