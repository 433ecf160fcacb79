#include "bench/tradeoff/report.hpp"

#include <fmt/format.h>

#include "bench/tradeoff/sweep.hpp"

namespace clslice::bench {
namespace {

constexpr double uneven_wait_budgets = 3;
constexpr double uneven_added_percent = 10;

std::string label_of(const Setting& setting) {
  std::string text = name_of(setting.method).label;
  if (setting.time > Duration::zero()) text += fmt::format(", {:g} ms", setting.time.count());
  if (setting.window != 0 && setting.method != Method::tuned_chunks) text += fmt::format(", {} deep", setting.window);
  return text;
}

std::string brief_figures(const Sweep& sweep, const Point& point) {
  return fmt::format("p99 {:.2f} ms, {:+.1f}%", point.p99_ms().median, sweep.added_percent(point.seconds().median));
}

const char* met_or_missed(bool is_met) { return is_met ? "met" : "MISSED"; }

/// A line from `describe` for each of clslice's points, in each workload.
std::string for_our_points(const Tradeoff& tradeoff, std::string (*describe)(const Sweep&, const Point&)) {
  std::string text;
  for (const Sweep& sweep : tradeoff.sweeps) {
    for (const Point& point : sweep.points) {
      const std::string line = point.setting.method == Method::clslice ? describe(sweep, point) : "";
      if (!line.empty()) text += fmt::format("  {:11}{:>4g} ms  {}\n", sweep.name, point.setting.time.count(), line);
    }
  }
  return text;
}

std::string describe_loss(const Sweep& sweep, const Point& ours) {
  const std::vector<const Point*> winners = points_that_beat(sweep, ours);
  if (winners.empty()) return "";
  const auto is_faster = [](const Point* a, const Point* b) { return a->seconds().median < b->seconds().median; };
  const Point& fastest = **std::min_element(winners.begin(), winners.end(), is_faster);
  return fmt::format("({}) by {} ({})", brief_figures(sweep, ours), label_of(fastest.setting),
                     brief_figures(sweep, fastest));
}

std::string describe_added(const Sweep& sweep, const Point& ours) {
  const double budget = ours.setting.time.count();
  if (sweep.is_uneven || (budget != 4 && budget != 1)) return "";
  const double target = budget == 4 ? 1 : 3;
  const double added = sweep.added_percent(ours.seconds().median);
  const double wave = ours.spread_of(&Sample::wave_ms).median;
  if (2 * wave > budget) return fmt::format("{:+6.1f}%  no target: a wave takes {:.2f} ms", added, wave);
  return fmt::format("{:+6.1f}%  target {:g}%: {}", added, target, met_or_missed(added <= target));
}

std::string describe_uneven(const Sweep& sweep, const Point& ours) {
  if (!sweep.is_uneven) return "";
  const double budgets = ours.longest_wait_ms() / ours.setting.time.count();
  const double added = sweep.added_percent(ours.seconds().median);
  return fmt::format("longest wait {:7.2f} ms ={:6.1f} x budget: {:6}  added {:+6.1f}%: {}", ours.longest_wait_ms(),
                     budgets, met_or_missed(budgets <= uneven_wait_budgets), added,
                     met_or_missed(added <= uneven_added_percent));
}

}  // namespace

std::string heading_of(const Tradeoff& tradeoff) {
  return fmt::format("Device: {}{}\nProbe:  {}\n", tradeoff.is_simulated ? "SIMULATED " : "", tradeoff.device,
                     tradeoff.probe);
}

std::string table_of(const Sweep& sweep) {
  constexpr const char* row = "  {:44}{:>5} {:>24} {:>8} {:>26} {:>7}{}\n";
  std::string text =
      fmt::format("\n{}: {}; {:.3f} s whole\n", sweep.name, sweep.description, sweep.points.front().seconds().median);
  text += fmt::format(row, "Method (waits and longest slice in ms)", "Runs", "Probe p99 (range)", "Longest",
                      "Added % (range)", "Slice", "");
  for (const Point& point : sweep.points) {
    const Spread p99 = point.p99_ms();
    const Spread seconds = point.seconds();
    const double slice = point.spread_of(&Sample::longest_slice_ms).most;
    text += fmt::format(row, label_of(point.setting), point.samples.size(),
                        fmt::format("{:.2f} ({:.2f}-{:.2f})", p99.median, p99.least, p99.most),
                        fmt::format("{:.2f}", point.longest_wait_ms()),
                        fmt::format("{:+.1f} ({:+.1f} to {:+.1f})", sweep.added_percent(seconds.median),
                                    sweep.added_percent(seconds.least), sweep.added_percent(seconds.most)),
                        slice > 0 ? fmt::format("{:.2f}", slice) : "-", point.is_correct() ? "" : "  WRONG RESULT");
  }
  return text;
}

std::string verdict_of(const Tradeoff& tradeoff) {
  const std::string losses = for_our_points(tradeoff, describe_loss);
  std::string text = fmt::format(
      "\nIs any correct method that ran both more responsive and faster than clslice, by more than the spread? {}\n{}",
      losses.empty() ? "No." : "YES. clslice is beaten in:", losses);
  const auto has_one_run = [](const Sweep& sweep) { return sweep.points.front().samples.size() == 1; };
  if (std::any_of(tradeoff.sweeps.begin(), tradeoff.sweeps.end(), has_one_run))
    text += "With one repeat there is no spread, so noise decides.\n";
  if (const std::string added = for_our_points(tradeoff, describe_added); !added.empty())
    text += "\nAdded time:\n" + added;
  if (const std::string uneven = for_our_points(tradeoff, describe_uneven); !uneven.empty()) {
    text +=
        fmt::format("\nUneven work, with no known costs at the start of each run. Targets: {:g} x budget, {:g}%.\n{}",
                    uneven_wait_budgets, uneven_added_percent, uneven);
  }
  return text;
}

std::string as_text(const Tradeoff& tradeoff) {
  std::string text = heading_of(tradeoff);
  for (const Sweep& sweep : tradeoff.sweeps) text += table_of(sweep);
  return text + verdict_of(tradeoff);
}

}  // namespace clslice::bench
