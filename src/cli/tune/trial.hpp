#pragma once

#include <vector>

#include "cli/spinner.hpp"
#include "platform/profile.hpp"
#include "probe/probe.hpp"
#include "program/self_test.hpp"

namespace clslice::cli {

/// Runs the spinner's kernel through the real engine, so that a setting is judged by what it does.
struct TrialRig {
  struct Result {
    explicit Result(Duration probe_period) : waits(probe_period) {}

    FrameWaits waits;
    std::vector<Duration> launches;  ///< Each from its submission until the program saw it end.
    Duration wall_time{};
    Duration cpu_time{};
  };

  /// Adds about `length` of launches to `result`. Each lasts about `launch_time`. If there is a probe, it draws
  /// meanwhile. Throws Error.
  void run(const Profile& profile, Duration launch_time, Duration length, Probe* probe, Result& result) const;

  Count groups_for(Duration time) const;

  const Spinner& spinner;
  SelfTestResult self_test;
  Count wave_groups = 1;
  Duration time_per_group{};  ///< On a full device.
};

}  // namespace clslice::cli
