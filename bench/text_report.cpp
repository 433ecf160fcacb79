#include <fmt/format.h>

#include "bench/report.hpp"

namespace clslice::bench {
namespace {

std::string describe_slices(const Comparison& comparison) {
  const Statistics& slices = comparison.sliced->slices;
  if (!slices.whole_reason.empty()) return fmt::format("ran whole: {}", slices.whole_reason);
  const std::string times = fmt::format("{} in all, mean {:.2f} ms, longest {:.2f} ms", slices.slices,
                                        slices.mean_slice().count(), slices.longest_slice.count());
  if (comparison.route == Route::layer)
    return times + "; through the layer, where a batch of short launches counts as one";
  return fmt::format("{}; a wave is {} work-groups and takes {:.2f} ms", times, slices.wave_groups,
                     slices.group_latency.count());
}

std::string describe_added_time(const Comparison& comparison) {
  const Spread added = comparison.added_percent();
  return fmt::format("{:+.1f}% (from {:+.1f}% to {:+.1f}%)", added.median, added.least, added.most);
}

std::string describe_verdict(const MatmultReport& report) {
  const bool is_by_host = report.verification.is_by_host();
  if (report.verification.wrong_elements != 0) {
    return fmt::format("NO: {} {}", report.verification.wrong_elements,
                       is_by_host ? "rows differ from the host's sums" : "elements differ from CLBlast's");
  }
  if (!report.comparison.identical) return "NO: the runs did not all give the same bits";
  const bool compared = report.comparison.whole && report.comparison.sliced;
  return fmt::format("yes, against {}{}", is_by_host ? "the host's sums" : "CLBlast",
                     compared ? "; sliced is bit-identical to whole" : "");
}

std::string side_by_side(const MatmultReport& report) {
  const Comparison& comparison = report.comparison;
  std::string text = fmt::format("{:24}", "");
  if (comparison.whole) text += fmt::format("{:>12}", "whole");
  if (comparison.sliced) text += fmt::format("{:>12}", "sliced");
  const auto add_row = [&](const char* label, int decimals, const std::function<double(const Runs&)>& figure) {
    text += fmt::format("\n{:24}", label);
    if (comparison.whole) text += fmt::format("{:12.{}f}", figure(*comparison.whole), decimals);
    if (comparison.sliced) text += fmt::format("{:12.{}f}", figure(*comparison.sliced), decimals);
  };
  add_row("Seconds", 3, &Runs::median_seconds);
  add_row("GFLOPS", 1, [&](const Runs& runs) { return report.gflops(runs); });
  add_row("Probe p50, ms", 2, [](const Runs& runs) { return runs.probe.percentile(50).count(); });
  add_row("Probe p99, ms", 2, [](const Runs& runs) { return runs.probe.percentile(99).count(); });
  add_row("Probe longest wait, ms", 2, [](const Runs& runs) { return runs.probe.longest().count(); });
  add_row("Frames", 0, [](const Runs& runs) { return static_cast<double>(runs.probe.frames()); });
  add_row("Missed frames", 0, [](const Runs& runs) { return static_cast<double>(runs.probe.missed()); });
  add_row("Host CPU, % of a core", 0, &Runs::host_cpu_percent);
  add_row("  in clslice's thread", 0, &Runs::clslice_cpu_percent);
  return text + '\n';
}

}  // namespace

std::string as_text(const MatmultReport& report) {
  const Comparison& comparison = report.comparison;
  const Verification& check = report.verification;
  std::string text = fmt::format("\n{}\n", side_by_side(report));
  if (comparison.whole && comparison.sliced) text += fmt::format("Added:    {}\n", describe_added_time(comparison));
  if (comparison.sliced) text += fmt::format("Slices:   {}\n", describe_slices(comparison));
  if (!check.is_by_host()) {
    text +=
        fmt::format("CLBlast:  {:.1f} GFLOPS, unsliced, in {}\n", check.clblast_gflops,
                    check.clblast_block == report.size ? "one call" : fmt::format("blocks of {}", check.clblast_block));
  }
  return text + fmt::format("Verified: {}\n", describe_verdict(report));
}

std::string as_timing_lines(const MatmultReport& report) {
  const Runs& runs = report.comparison.sliced ? *report.comparison.sliced : *report.comparison.whole;
  return fmt::format("Time: {:.6f}\nGflops: {:.3f}\n", runs.median_seconds(), report.gflops(runs));
}

std::string as_text(const CaseReport& report) {
  const Comparison& comparison = report.comparison;
  const Spread whole(comparison.whole->seconds);
  std::string text = fmt::format("\n{}, budget {:g} ms{}{}\n", report.name, comparison.budget.count(),
                                 report.size.empty() ? "" : "; ", report.size);
  for (const Figure& figure : report.figures) {
    text += fmt::format("  {:22}{:8.2f} {}", figure.label, figure.value, figure.unit);
    if (figure.target) {
      text += fmt::format("{:{}}target {:g} {}: {}", "", 6 - figure.unit.size(), *figure.target, figure.unit,
                          figure.met() ? "met" : "MISSED");
    }
    text += '\n';
  }
  text += fmt::format("  Whole:   {:.3f} s (from {:.3f} to {:.3f}); the probe waited up to {:.0f} ms\n", whole.median,
                      whole.least, whole.most, comparison.whole->probe.longest().count());
  text +=
      fmt::format("  Sliced:  {:.3f} s, {}\n", comparison.sliced->median_seconds(), describe_added_time(comparison));
  text += fmt::format("  Slices:  {}\n", describe_slices(comparison));
  text += fmt::format("  Output:  {}\n", comparison.identical ? "bit-identical" : "DIFFERS between runs");
  for (const std::string& warning : comparison.warnings) text += fmt::format("  Warning: {}\n", warning);
  if (report.warning_missing) text += "  Warning: MISSING, although a wave exceeds the budget\n";
  return text;
}

}  // namespace clslice::bench
