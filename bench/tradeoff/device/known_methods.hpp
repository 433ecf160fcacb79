// The *known methods*, which people use without clslice, run on a device. This source replaces clEnqueueNDRangeKernel
// in the program that links it, which is how the methods reach CLBlast's kernels.
#pragma once

#include <map>
#include <memory>

#include "bench/tradeoff/chunking.hpp"
#include "bench/workload.hpp"

namespace clslice::bench {

class KnownMethods {
 public:
  /// Runs an iteration of `workload`, to time and tune each of its kernels.
  KnownMethods(const Rig& rig, const Workload& workload);

  /// For that workload alone, and any method but the whole launch. It refers to this object.
  std::unique_ptr<Launcher> launcher(const Setting& setting) const;

  /// By a kernel's name and global size.
  using Chunkings = std::map<std::pair<std::string, std::array<std::size_t, 3>>, Chunking>;

 private:
  const Rig& rig_;
  Chunkings chunkings_;
};

}  // namespace clslice::bench
