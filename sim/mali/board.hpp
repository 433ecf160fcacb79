// An RK3288 and the work that is run on it. docs/internals/mali-model.md says where each number comes from.
#pragma once

#include <string>

#include "sim/machine.hpp"

namespace clslice::sim {

enum class MaliDriver { kbase, panfrost };

/// A Mali-T760 MP4 under that driver, with the built-in profile that clslice would choose there, and `suspend=auto`.
Setup rk3288(MaliDriver kernel_driver);

/// A number of launches of one kernel, in one queue. Times are at the top clock speed.
struct Workload {
  std::string name;
  Geometry range;
  Duration group_time{};
  unsigned launches = 1;
  unsigned launches_per_wait = 1;
  Count iterations = 0;  ///< Of each group, if it is a loop that can be suspended.
  bool is_marked = true;
};

/// cl/matmult.cl with its small tiling, running at `gflops`. It is repeated until the work equals four multiplies of
/// size 2048.
Workload sgemm(Count size, double gflops);

/// Two seconds of kernels that take `each`, in one wave. The program waits after every 500.
Workload short_kernels(Duration each);

/// One work-group of 6 s.
Workload long_group();

/// The same, as a marked loop of 40 million iterations.
Workload resumable_long_group();

/// The same loop with no marks, which the compiler has rewritten.
Workload unmarked_long_group();

}  // namespace clslice::sim
