// The cases whose kernels have long work-groups and no marks, so that clslice has to suspend them.
#pragma once

#include "bench/targets.hpp"

namespace clslice::bench {

/// The kernels of cl/long_groups.cl.
MakeTask hash_chain_task();
MakeTask n_body_task();
MakeTask grid_stride_task();
MakeTask path_tracer_task();
MakeTask sparse_product_task();

std::vector<Case> long_group_cases();

}  // namespace clslice::bench
