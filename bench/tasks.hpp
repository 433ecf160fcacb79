// The workloads of the benchmarks, each sized to the device.
#pragma once

#include <functional>
#include <memory>

#include "bench/workload.hpp"

namespace clslice::bench {

struct Task {
  std::unique_ptr<Workload> workload;
  RunShape shape = {};
  std::string size = {};  ///< A description of the size for people to read, if there is one.

  /// Set if the point is the cost of one launch to the host.
  std::uint64_t tiny_launches = 0;

  /// If set, measures how long a cancel takes.
  std::function<std::optional<Duration>()> time_to_cancel = {};
};

/// What a task is sized by: a run should take about `run_time`, and trials are sliced under `options`.
struct Sizing {
  const Rig& rig;
  Options options;
  Duration run_time;
};

using MakeTask = std::function<Task(const Sizing&)>;

Task matmult_task(const Sizing& sizing);
Task arithmetic_task(const Sizing& sizing);

/// One work-group takes twice the budget.
Task long_wave_task(const Sizing& sizing);

/// CLBlast's SGEMM of size 12288, or of the size that takes the run's time if that is smaller.
Task sgemm_task(const Sizing& sizing);

/// An image filter of 20 ms, or of the largest image there is room for, repeated.
Task filter_task(const Sizing& sizing);

// As Arithmetic describes them.
Task jump_task(const Sizing& sizing);
Task halves_task(const Sizing& sizing);
Task mandelbrot_task(const Sizing& sizing);

/// Kernels of 100 us.
Task stream_task(const Sizing& sizing);

MakeTask burst_task(bool asks_for_events);

/// With fewer iterations if they would outlast the run's time.
MakeTask matmult_stream_task(std::size_t size, std::uint64_t iterations);

}  // namespace clslice::bench
