#include "bench/tiling.hpp"

#include <fmt/format.h>

namespace clslice::bench {

std::string Tiling::build_options(Precision precision) const {
  return fmt::format(
      "-DREAL={0} -DWIDTH={1} -DTILE_ROWS={2} -DTILE_COLUMNS={2} -DTILE_DEPTH={3} -DITEM_ROWS={4} -DITEM_COLUMNS={5} "
      "-DTEAMS={6}",
      precision == Precision::fp32 ? "float" : "double", width, edge, depth, item_rows, item_columns, teams);
}

// Tiles of 128 are a little faster, but their wave is four times as long. Items of 8 x 8 need almost 128 registers, so
// a few more would halve the work-groups resident on an NVIDIA multiprocessor.
Tiling large_gpu_tiling(Precision precision) {
  return precision == Precision::fp32 ? Tiling{4, 64, 32, 8, 4, 2} : Tiling{2, 64, 16, 8, 4, 2};
}

// An item's sums are sixteen vectors of 512 bits.
Tiling cpu_tiling(Precision precision) {
  return precision == Precision::fp32 ? Tiling{16, 32, 32, 8, 32, 1} : Tiling{8, 32, 16, 4, 32, 1};
}

// 64 work-items with few registers each, 128-bit vectors, and at most 4 KiB of local memory.
Tiling small_tiling(Precision precision) { return {precision == Precision::fp32 ? 4U : 2U, 32, 8, 4, 4, 1}; }

std::vector<Tiling> tilings_for(const Rig& rig, Precision precision) {
  if (rig.is_gpu()) {
    const bool is_discrete = rig.device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE;
    if (is_discrete) return {large_gpu_tiling(precision), small_tiling(precision)};
  } else if (rig.device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>() >= 4) {
    return {cpu_tiling(precision), small_tiling(precision)};
  }
  return {small_tiling(precision)};
}

}  // namespace clslice::bench
