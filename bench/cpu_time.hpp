#pragma once

namespace clslice::bench {

/// Seconds of CPU time used so far.
struct CpuTime {
  static CpuTime now();

  double process = 0;
  double clslice = 0;  ///< By the dispatch threads that are alive.
};

}  // namespace clslice::bench
