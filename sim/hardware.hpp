// The description of a simulated machine. The defaults are a small, exact GPU with a well-behaved driver.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice::sim {

struct Hardware {
  std::string platform_name = "Simulated platform";
  std::string device_name = "Simulated GPU";
  std::string vendor = "clslice";
  std::string version = "OpenCL 1.2";
  std::string driver_version = "1.0";

  std::optional<std::string> unbuildable_text;  ///< A source that contains this fails to build.

  Count compute_units = 4;
  std::optional<std::size_t> twin_group_items;  ///< A lower limit for kernels behind the prelude, as Mali may have.
  Count groups_per_unit = 4;                    ///< How many groups a unit holds at once.

  /// How many of those it runs at full speed. More than that share its lanes. Unset: all that it holds.
  std::optional<Count> lanes_per_unit;

  /// Whether a kernel may take the places that one from another queue of the same process leaves free. Such a device
  /// can have neither `ticks` nor `job_timeout`, which stop one atom at a time.
  bool overlaps_queues = false;

  Duration launch_latency{0.05};  ///< From a flush until the work reaches the job slot. The device is free meanwhile.
  Duration kernel_setup{0.01};    ///< Device time that each kernel takes before its first group.
  Duration event_latency{0.02};   ///< Until the driver notices that an atom has ended, or a user event has been set.
  Duration callback_latency{0.02};
  Duration transfer_latency{};  ///< Until it notices that a transfer has ended.
  Duration wake_latency{0.05};  ///< How late a sleeping thread wakes, on average. It varies from none to twice this.

  /// Host time that the first enqueue of each kernel and local size spends compiling. Timestamps leave it out.
  Duration lazy_compile{};

  enum class Timestamps {
    exact,
    unavailable,  ///< The query fails.
    zero_length,  ///< The end equals the start.
    too_long,     ///< The clock counts in the wrong unit.
  };
  Timestamps timestamps = Timestamps::exact;

  std::size_t most_buffer_bytes = SIZE_MAX;

  double noise = 0;  ///< Each enqueue is faster or slower by up to this fraction.
  std::uint32_t seed = 1;

  /// The clock's steps, ascending, and the governor's settings. Groups have their stated cost at the top step.
  struct Scaling {
    std::vector<double> megahertz;
    Duration period{100};
    double up_threshold = 0.75;
    double down_differential = 0.1;
  };
  std::optional<Scaling> scaling;

  /// Arm kbase's scheduling timer.
  struct Ticks {
    Duration period{100};
    unsigned soft_stop = 1;
    unsigned hard_stop = 50;
  };
  std::optional<Ticks> ticks;

  /// A plain limit on an atom's time, as Panfrost has.
  std::optional<Duration> job_timeout;

  /// Whether the commands of a killed atom report CL_COMPLETE rather than an error.
  bool kills_silently = false;

  Count wave_groups() const { return compute_units * groups_per_unit; }
};

}  // namespace clslice::sim
