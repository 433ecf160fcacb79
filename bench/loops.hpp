// The cases of clslice-bench whose kernels have a marked loop.
#pragma once

#include "bench/targets.hpp"

namespace clslice::bench {

std::vector<Case> loop_cases();

}  // namespace clslice::bench
