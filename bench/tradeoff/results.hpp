// What a sweep finds. Nothing in this folder calls OpenCL, so that a device and the Mali model share it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "bench/spread.hpp"
#include "clslice/duration.hpp"

namespace clslice::bench {

/// clslice, and what people do without it. docs/internals/tradeoff.md describes each.
enum class Method { clslice, whole, chunks_at_once, chunks_in_window, tuned_chunks, bounded_queue };

struct MethodName {
  Method method;
  const char* key;  ///< In JSON.
  const char* label;
};

inline constexpr std::array<MethodName, 6> method_names{{
    {Method::clslice, "clslice", "clslice"},
    {Method::whole, "whole", "whole launch"},
    {Method::chunks_at_once, "chunks_at_once", "fixed chunks, queued at once"},
    {Method::chunks_in_window, "chunks_in_window", "fixed chunks, queue window"},
    {Method::tuned_chunks, "tuned_chunks", "tuned at start-up, wait after each"},
    {Method::bounded_queue, "bounded_queue", "whole kernels, bounded queue"},
}};

constexpr const MethodName& name_of(Method method) { return method_names.at(static_cast<std::size_t>(method)); }

struct Setting {
  Method method = Method::whole;
  Duration time{};      ///< clslice's budget, or what a chunk is sized to. Zero if launches stay whole.
  unsigned window = 0;  ///< The most enqueues that are outstanding. Zero for no limit.
};

/// One timed run.
struct Sample {
  double seconds = 0;
  double p99_ms = 0;
  double longest_wait_ms = 0;
  bool is_correct = true;

  // Zero where clslice did not run, or does not say.
  double longest_slice_ms = 0;
  double wave_ms = 0;
};

/// All the runs of one setting, of which there is at least one.
struct Point {
  Setting setting;
  std::vector<Sample> samples;

  Spread spread_of(double Sample::*figure) const {
    std::vector<double> values(samples.size());
    std::transform(samples.begin(), samples.end(), values.begin(), [&](const Sample& run) { return run.*figure; });
    return Spread(values);
  }

  Spread seconds() const { return spread_of(&Sample::seconds); }
  Spread p99_ms() const { return spread_of(&Sample::p99_ms); }
  double longest_wait_ms() const { return spread_of(&Sample::longest_wait_ms).most; }
  bool is_correct() const {
    return std::all_of(samples.begin(), samples.end(), [](const Sample& run) { return run.is_correct; });
  }
};

/// One workload under every method.
struct Sweep {
  std::string name;
  std::string description;
  bool is_uneven = false;
  std::vector<Point> points = {};  ///< The first is the whole launch.

  double added_percent(double seconds) const { return 100 * (seconds / points.front().seconds().median - 1); }

  /// False for a setting that was tried once, and then dropped because it was wrong or its method had a better one.
  bool is_finalist(const Point& point) const { return point.samples.size() >= points.front().samples.size(); }
};

struct Tradeoff {
  std::string device;
  std::string probe;
  bool is_simulated = false;
  std::vector<Sweep> sweeps = {};
};

}  // namespace clslice::bench
