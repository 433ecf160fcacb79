#pragma once

#include "bench/matmult.hpp"

namespace clslice::bench {

struct Verification {
  std::size_t wrong_elements = 0;
  double clblast_gflops = 0;
  std::size_t clblast_block = 0;  ///< The edge of the blocks in which CLBlast multiplied. The size, if in one call.
};

/// Compares every element of C with CLBlast's product. CLBlast runs unsliced, in blocks that take at most about
/// `longest_call` each.
Verification verify(const Rig& rig, const Matrices& matrices, Duration longest_call);

}  // namespace clslice::bench
