// One side of a comparison: the same program, started with `side_flag`, with the layer or without. Each scenario gets
// new processes, because NVIDIA's driver keeps a thread spinning in any context that has ever had a user event.
#pragma once

#include <string>

#include "bench/waits/activity.hpp"
#include "probe/driver_process.hpp"

namespace clslice::bench {

inline constexpr const char* side_flag = "--side";

struct Trial {
  bool has_probe = false;
  unsigned scale = 1;
};

struct Sample {
  double milliseconds = 0;
  double cpu_percent = 0;  ///< Of one core, by the whole process.
  double probe_ms = 0;     ///< The longest wait.
  bool is_exact = false;
};

class Side {
 public:
  /// Returns at once, so that two sides can set up together. An empty `cache` stands for the usual one.
  Side(const std::string& device, const std::string& scenario, const Sizes& sizes, bool is_sliced,
       const std::string& cache = "");

  void wait_until_ready() { answer(); }
  Sample run(const Trial& trial);

 private:
  std::string answer();

  std::string name_;
  DriverProcess process_;
};

/// The child process's side. Returns when the parent process has gone.
void serve_as_side();

}  // namespace clslice::bench
