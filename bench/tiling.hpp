#pragma once

#include <string>
#include <vector>

#include "bench/precision.hpp"
#include "bench/rig.hpp"

namespace clslice::bench {

/// The shape of a work-group of cl/matmult.cl, which explains the terms. Tiles of C are square.
struct Tiling {
  std::size_t width;
  std::size_t edge;  ///< A multiple of `depth`.
  std::size_t depth;
  std::size_t item_rows;
  std::size_t item_columns;
  std::size_t teams;

  std::size_t items() const { return (edge / item_rows) * (edge / item_columns) * teams; }
  std::size_t local_bytes(Precision precision) const { return 2 * edge * depth * bytes_of(precision); }
  std::string build_options(Precision precision) const;
};

Tiling large_gpu_tiling(Precision precision);
Tiling cpu_tiling(Precision precision);
Tiling small_tiling(Precision precision);

/// The tilings worth trying on a device, best first.
std::vector<Tiling> tilings_for(const Rig& rig, Precision precision);

}  // namespace clslice::bench
