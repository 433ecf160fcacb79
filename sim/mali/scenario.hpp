#pragma once

#include <string>
#include <vector>

#include "sim/mali/board.hpp"

namespace clslice::sim {

enum class Method {
  unsliced,
  queued_at_once,  ///< The program cuts each launch into waves, and enqueues them all before it waits.
  library,
  layer,
};

/// One workload on the board, beside a compositor that needs 4 ms a frame.
struct Scenario {
  MaliDriver kernel_driver = MaliDriver::kbase;
  Workload workload;
  Method method = Method::library;
  bool swings_clock = false;  ///< Whether the clock alternates between 600 and 200 MHz every half second.
  bool kills_silently = false;
};

struct Observation {
  Duration time{};
  double frames_per_second = 0;
  Duration longest_frame_wait{};

  /// Of the device time that frames left over, the fraction spent on groups. A half-full wave counts as half.
  double compute_fraction = 0;

  unsigned hard_stops = 0;
  bool is_complete = false;       ///< Each group ran exactly once.
  bool reported_failure = false;  ///< The program was told of one.

  // What clslice said.
  bool wave_exceeds_budget = false;
  std::vector<std::string> messages;  ///< Its warnings, and its first error.
};

Observation observe(const Scenario& scenario);

/// Those of docs/internals/mali-model.md.
std::vector<Scenario> mali_scenarios();

}  // namespace clslice::sim
