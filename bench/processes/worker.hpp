// The processes that clslice-processes measures. Each is the same program, started with `worker_flag`, and they
// exchange lines of JSON.
#pragma once

#include <optional>
#include <string>

#include "bench/processes/slice_log.hpp"
#include "bench/rig.hpp"
#include "clslice/schedule.hpp"
#include "probe/driver_process.hpp"

namespace clslice::bench {

inline constexpr const char* worker_flag = "--worker";

struct Role {
  bool has_arbiter = true;
  double share = 1;
  Priority priority = Priority::normal;
  unsigned threads = 1;  ///< Each has a queue of its own.
};

class Worker {
 public:
  explicit Worker(const std::string& device);

  /// Makes the worker create a dispatcher, and waits until that knows the kernel's cost. Its launches will have
  /// `groups` groups.
  void prepare(const Role& role, std::size_t groups);

  /// Each thread makes one launch at `start`, or with `end` keeps launching until then.
  void begin(Duration start, std::optional<Duration> end);

  SliceLog finish();

  void signal(int number) const { process_.signal(number); }

 private:
  std::string answer();

  DriverProcess process_;
};

/// The worker process's side. Returns when the parent process has gone.
void serve_as_worker(const std::string& device);

/// How many groups of the workers' kernel take about `time`.
std::size_t groups_lasting(const Rig& rig, Duration time);

Duration clock_time();
void sleep_until(Duration time);

}  // namespace clslice::bench
