#include "bench/tradeoff/sweep.hpp"

#include <algorithm>

namespace clslice::bench {
namespace {

// A single run cannot distinguish settings that are this close.
constexpr double like_wait = 1.1;
constexpr double like_time = 1.003;

std::vector<Setting> settings_for(const Sweep& sweep, const SweepPlan& plan) {
  std::vector<Setting> settings{{Method::whole}};
  for (const Duration budget : plan.budgets) settings.push_back({Method::clslice, budget});
  if (!plan.runs_known_methods) return settings;

  for (const double time : {0.25, 1.0, 4.0}) settings.push_back({Method::chunks_at_once, Duration(time)});
  for (const auto& [time, window] : {std::pair(0.25, 4U), {1, 2}, {4, 2}}) {
    settings.push_back({Method::chunks_in_window, Duration(time), window});
  }
  // This method is tuned on the cheap work, so only a tiny chunk stays short on the expensive work.
  if (sweep.is_uneven) settings.push_back({Method::tuned_chunks, Duration(0.04), 1});
  for (const double time : {0.25, 1.0, 4.0, 16.0}) settings.push_back({Method::tuned_chunks, Duration(time), 1});
  for (const unsigned window : {1U, 4U, 32U}) settings.push_back({Method::bounded_queue, {}, window});
  return settings;
}

std::vector<Point*> addresses_of(std::vector<Point>& points) {
  std::vector<Point*> addresses(points.size());
  std::transform(points.begin(), points.end(), addresses.begin(), [](Point& point) { return &point; });
  return addresses;
}

std::vector<Point*> choose_finalists(std::vector<Point>& points) {
  std::vector<Point*> finalists = addresses_of(points);
  for (const Point& point : points) {
    const Method method = point.setting.method;
    if (method == Method::clslice || method == Method::whole) continue;
    const Sample& run = point.samples.front();
    const auto is_as_good = [&](const Point* other) {
      const Sample& other_run = other->samples.front();
      return other != &point && other->setting.method == method && other_run.is_correct &&
             other_run.p99_ms <= run.p99_ms * like_wait && other_run.seconds <= run.seconds * like_time;
    };
    if (!run.is_correct || std::any_of(finalists.begin(), finalists.end(), is_as_good)) {
      finalists.erase(std::find(finalists.begin(), finalists.end(), &point));
    }
  }
  return finalists;
}

bool is_clearly_less(const Spread& low, const Spread& high) {
  return high.median - low.median > std::max(low.most - low.least, high.most - high.least);
}

}  // namespace

void run_sweep(Sweep& sweep, const SweepPlan& plan, const std::function<Sample(const Setting&)>& run) {
  for (const Setting& setting : settings_for(sweep, plan)) sweep.points.push_back({setting, {}});
  std::vector<Point*> round = addresses_of(sweep.points);

  for (unsigned repeat = 0; repeat < plan.repeats; ++repeat) {
    if (repeat == 1) round = choose_finalists(sweep.points);
    // Each round runs the other way, so that a drifting clock favours no method.
    if (repeat != 0) std::reverse(round.begin(), round.end());
    double done = 0;
    for (Point* point : round) {
      point->samples.push_back(run(point->setting));
      ++done;
      if (plan.on_progress) plan.on_progress((repeat + done / static_cast<double>(round.size())) / plan.repeats);
    }
  }
}

std::vector<const Point*> points_that_beat(const Sweep& sweep, const Point& ours) {
  std::vector<const Point*> winners;
  for (const Point& other : sweep.points) {
    if (other.setting.method == Method::clslice || !other.is_correct() || !sweep.is_finalist(other)) continue;
    if (is_clearly_less(other.p99_ms(), ours.p99_ms()) && is_clearly_less(other.seconds(), ours.seconds())) {
      winners.push_back(&other);
    }
  }
  return winners;
}

}  // namespace clslice::bench
