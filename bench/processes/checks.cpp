#include "bench/processes/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <clslice/clslice.hpp>
#include <csignal>

#include "bench/spread.hpp"

namespace clslice::bench {
namespace {

constexpr Duration time_to_start{10};
constexpr double share_tolerance = 3;

struct Take {
  Interval window;
  std::vector<SliceLog> logs;

  double percent_busy() const { return 100 * (busy_time(logs, window) / window.length()); }
  double percent_overlapping() const { return 100 * (time_with(2, logs, window) / busy_time(logs, window)); }
  Duration time_of(std::size_t worker) const { return busy_time({logs[worker]}, window); }
};

/// With no `length`, each worker makes one launch. `meanwhile` is called as they start.
Take run_workers(const Stage& stage, const std::vector<Role>& roles, std::optional<Duration> length,
                 const std::function<void(Interval)>& meanwhile = nullptr, std::size_t first = 0) {
  for (std::size_t i = 0; i < roles.size(); ++i) stage.workers[first + i].prepare(roles[i], stage.launch_groups);
  const Duration start = clock_time() + time_to_start;
  const std::optional<Duration> end = length ? std::optional(start + *length) : std::nullopt;
  for (std::size_t i = 0; i < roles.size(); ++i) stage.workers[first + i].begin(start, end);

  Take take{{start, end.value_or(start)}, {}};
  if (meanwhile) meanwhile(take.window);
  for (std::size_t i = 0; i < roles.size(); ++i) {
    take.logs.push_back(stage.workers[first + i].finish());
    if (!end) take.window.end = std::max(take.window.end, take.logs.back().back().end);
  }
  return take;
}

std::vector<Check> own_shares(const Stage& stage) {
  std::vector<Check> checks;
  for (const unsigned threads : {1U, 4U}) {
    for (const double percent : {25, 50, 80}) {
      const Take take = run_workers(stage, {{true, percent / 100, Priority::normal, threads}}, stage.run_time);
      checks.push_back(
          {fmt::format("share_{:g}_threads_{}", percent, threads),
           fmt::format("Busy at a share of {:g}%, {}", percent, threads == 1 ? "one thread" : "four threads"),
           percent - share_tolerance, percent + share_tolerance, take.percent_busy()});
    }
  }
  return checks;
}

/// How far the device time of any worker is from the workers' mean, while all of them still had work.
double percent_uneven(Take take) {
  for (const SliceLog& log : take.logs) take.window.end = std::min(take.window.end, log.back().end);
  std::vector<Duration> times;
  Duration mean{};
  for (std::size_t i = 0; i < take.logs.size(); ++i) mean += times.emplace_back(take.time_of(i)) / take.logs.size();
  const auto [least, most] = std::minmax_element(times.begin(), times.end());
  return 100 * (std::max(*most - mean, mean - *least) / mean);
}

std::vector<Check> equal_processes(const Stage& stage) {
  std::vector<double> uneven;
  std::vector<double> lost;
  std::vector<double> overlapping;
  for (unsigned repeat = 0; repeat < stage.repeats; ++repeat) {
    Duration in_a_row{};
    for (std::size_t i = 0; i < worker_count; ++i) in_a_row += run_workers(stage, {{}}, {}, {}, i).window.length();
    const Take together = run_workers(stage, std::vector<Role>(worker_count), {});
    uneven.push_back(percent_uneven(together));
    lost.push_back(100 * (together.window.length() / in_a_row - 1));
    overlapping.push_back(together.percent_overlapping());
  }
  const Take unruled = run_workers(stage, std::vector<Role>(worker_count, {false}), {});
  // Slices are logged a little early, by the time that an enqueue takes, so even consecutive turns can seem to overlap.
  return {{"uneven", "Four processes: device time off their mean", 0, 10, Spread(uneven).median},
          {"lost", "Four processes: time added to one after another", -100, 5, Spread(lost).median},
          {"overlap", "Four processes: busy time with two at once", 0, 1, Spread(overlapping).median,
           unruled.percent_overlapping()}};
}

Check on_and_off(Check check, const std::function<double(bool has_arbiter)>& measure) {
  check.value = measure(true);
  check.without_arbiter = measure(false);
  return check;
}

std::vector<Check> priorities(const Stage& stage) {
  return {on_and_off({"low_priority", "Low priority's part of the time, beside high", 0.5, 10, 0}, [&](bool arbiter) {
    const Take take = run_workers(stage, {{arbiter, 1, Priority::low}, {arbiter, 1, Priority::high}}, stage.run_time);
    return 100 * (take.time_of(0) / (take.time_of(0) + take.time_of(1)));
  })};
}

std::vector<Check> joint_share(const Stage& stage) {
  const Check check{"joint_share", "Busy with four processes at a share of 50%", 50 - share_tolerance,
                    50 + share_tolerance, 0};
  return {on_and_off(check, [&](bool arbiter) {
    return run_workers(stage, std::vector<Role>(worker_count, {arbiter, 0.5}), stage.run_time).percent_busy();
  })};
}

std::vector<Check> foreign_frames(const Stage& stage) {
  static constexpr Duration period{1000.0 / 60};
  static constexpr Duration frame_time{4};
  return {on_and_off({"frames", "Reserved frame time taken by two other processes", 0, 5, 0}, [&](bool arbiter) {
    Options options;
    options.arbiter = arbiter;
    Dispatcher dispatcher(options);
    const Reservation reservation = dispatcher.reserve(stage.rig.device, period, frame_time);
    SliceLog frames;
    const Take take = run_workers(stage, {{arbiter}, {arbiter}}, stage.run_time, [&](Interval window) {
      for (Duration due = window.start; due < window.end; due += period) {
        sleep_until(due);
        reservation.begin_frame();
        frames.push_back({due, due + frame_time});
      }
    });
    Duration taken{};
    for (const Interval& frame : frames) taken += busy_time(take.logs, frame);
    return 100 * (taken / (frame_time * frames.size()));
  })};
}

std::vector<Check> stopped_holder(const Stage& stage) {
  static constexpr Duration most_stall{250};
  Duration stopped{};
  const auto stop_for_a_while = [&](Interval window) {
    sleep_until(window.start + most_stall / 2);
    stage.workers[0].signal(SIGSTOP);
    stopped = clock_time();
    sleep_until(window.end);
    stage.workers[0].signal(SIGCONT);
  };
  const Take take = run_workers(stage, {{true, 1, Priority::high}, {}}, 3 * most_stall, stop_for_a_while);
  Duration stall{};
  Duration last_end = stopped;
  for (const Interval& slice : take.logs[1]) {
    stall = std::max(stall, slice.start - last_end);
    last_end = std::max(last_end, slice.end);
  }
  return {
      {"stall", "Wait behind a process that is stopped in its turn", 0, most_stall.count(), stall.count(), {}, "ms"}};
}

}  // namespace

std::vector<Scene> all_scenes() {
  return {{"share", own_shares},  {"equal", equal_processes}, {"priority", priorities},
          {"joint", joint_share}, {"frames", foreign_frames}, {"stall", stopped_holder}};
}

}  // namespace clslice::bench
