// What the measured program does. It makes ordinary OpenCL calls, and does not know whether the layer is on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "bench/rig.hpp"
#include "clslice/duration.hpp"

namespace clslice::bench {

/// The first process chooses these, so that both sides do the same work.
struct Sizes {
  std::uint64_t buffer_bytes = 0;  ///< Of copies and fills.
  std::uint64_t host_bytes = 0;    ///< Of reads and writes.
  std::uint64_t tiny_launches = 0;
  double groups_per_ms = 0;
  Duration budget{};
  Duration run_time{};  ///< Of a run of launches that are not tiny.
};

class Activity {
 public:
  virtual ~Activity() = default;

  /// Untimed, before each run. It leaves the output wrong.
  virtual void prepare() = 0;

  /// Returns when the work has ended. Only tiny launches have a `scale` other than 1, which multiplies their number.
  virtual void run(unsigned scale) = 0;

  /// Untimed, after each run.
  virtual bool is_result_exact() = 0;
};

/// How many copies or fills are enqueued before the program waits.
inline constexpr unsigned transfers_in_a_row = 8;

enum class TransferKind { copy, fill, read, write };
std::unique_ptr<Activity> transfer_activity(const Rig& rig, const Sizes& sizes, TransferKind kind);

/// What follows each launch. With `none` there is one clFinish, after the last.
enum class WaitKind { none, finish, read, event };
std::unique_ptr<Activity> launch_activity(const Rig& rig, const Sizes& sizes, Duration launch_time, WaitKind wait);

std::unique_ptr<Activity> out_of_order_activity(const Rig& rig, const Sizes& sizes, bool with_events);

inline constexpr unsigned additions_in_a_row = 8;
inline std::uint64_t addition_items(const Sizes& sizes) {
  return std::min<std::uint64_t>(sizes.buffer_bytes / 4, 1U << 30U);
}

/// With `is_prime` the range has two dimensions, and a prime width.
std::unique_ptr<Activity> addition_activity(const Rig& rig, const Sizes& sizes, bool is_prime);

std::unique_ptr<Activity> tiny_stream_activity(const Rig& rig, const Sizes& sizes, bool depends_on_data);

/// Builds a program of this many tiny kernels before each run, and launches each once.
inline constexpr unsigned first_pass_kernels = 40;
std::unique_ptr<Activity> first_pass_activity(const Rig& rig);

double measure_groups_per_ms(const Rig& rig);

}  // namespace clslice::bench
