#include "bench/matmult.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/rounding.hpp"
#include "clslice/setup.hpp"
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
    kernel = rig.build_kernel(embedded::matmult_source, "matmult", tiling.build_options(precision) + " -DRESUMABLE=0");
    if (tiling.items() <= kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device)) return;
  }
  throw Error(Error::Kind::failure, fmt::format("{} cannot run the matrix multiply's work-groups of {} items",
                                                rig.device_name(), tilings.back().items()));
}

MatmultKernel MatmultKernel::resumable(const Rig& rig) const {
  MatmultKernel marked = *this;
  marked.kernel = rig.build_kernel((resumable_header() + embedded::matmult_source).c_str(), "matmult",
                                   tiling.build_options(precision) + " -DRESUMABLE=1");
  return marked;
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

bool Matmult::wave_exceeds_budget(const Rig& rig, Options options) const {
  options.on_warning = nullptr;
  options.suspend = SuspendRules{Suspend::off};  // Otherwise the latency would be that of one iteration.
  const Duration budget = Dispatcher(options).budget(rig.device);
  SlicedLauncher launcher(rig, options);
  warm_up(launcher);
  launcher.finish();
  const std::size_t size = matrices().size;
  for (std::size_t depth = divide_up(size, 64);; depth = std::min(4 * depth, size)) {
    multiply(launcher, matrices(), depth);
    // The fixed cost is scaled too, so this is an upper bound. It is close once the latency is a large part of the
    // budget.
    const Duration latency = launcher.finish().group_latency;
    const bool exceeds = latency * static_cast<double>(size) / static_cast<double>(depth) > budget;
    if (!exceeds || latency > budget / 4) return exceeds;
  }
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
