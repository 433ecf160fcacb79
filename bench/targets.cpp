#include "bench/targets.hpp"

#include "bench/arithmetic.hpp"
#include "bench/matmult.hpp"

namespace clslice::bench {
namespace {

// The targets are for launches of 400 ms or more, and calibration is not exact.
constexpr Duration case_launch_time{500};

std::unique_ptr<Workload> make_matmult_case(const Rig& rig, const Options& options) {
  const MatmultKernel kernel(rig, Precision::fp32);
  return std::make_unique<Matmult>(rig, kernel,
                                   calibrate(rig, options, Matmult::scalable(rig, kernel), case_launch_time));
}

std::unique_ptr<Workload> make_arithmetic_case(const Rig& rig, const Options& options) {
  return Arithmetic::with_short_wave(rig, options, case_launch_time);
}

std::unique_ptr<Workload> make_long_wave_case(const Rig& rig, const Options& options) {
  return Arithmetic::with_long_wave(rig, options, case_launch_time, 2 * *options.budget);
}

std::optional<double> in_milliseconds(std::optional<double> budgets, Duration budget) {
  return budgets ? std::optional(*budgets * budget.count()) : std::nullopt;
}

}  // namespace

std::vector<Case> all_cases() {
  const Targets gpu{2, 1.25, 2, 10};
  const Targets cpu{8, 2, {}, {}};
  return {
      {"matmult", Duration(4), make_matmult_case, gpu, cpu},
      {"arithmetic", Duration(4), make_arithmetic_case, gpu, cpu},
      {"arithmetic-1ms", Duration(1), make_arithmetic_case, {3, {}, {}, {}}, {}},
      {"long-wave", Duration(4), make_long_wave_case, {}, {}, true},
  };
}

CaseReport::CaseReport(const Case& measured, bool is_gpu, Comparison result)
    : name(measured.name),
      comparison(std::move(result)),
      warning_missing(measured.expects_warning && comparison.warnings.empty()) {
  const Targets& targets = is_gpu ? measured.on_gpu : measured.on_cpu;
  const Runs& sliced = *comparison.sliced;
  figures = {
      {"added_percent", "Added time", "%", comparison.added_percent().median, targets.added_percent},
      {"probe_p99_ms", "Probe p99", "ms", sliced.probe.percentile(99).count(),
       in_milliseconds(targets.probe_p99_budgets, comparison.budget)},
      {"probe_max_ms", "Probe longest wait", "ms", sliced.probe.longest().count(), {}},
      {"longest_slice_ms", "Longest slice", "ms", sliced.slices.longest_slice.count(),
       in_milliseconds(targets.longest_slice_budgets, comparison.budget)},
      {"host_cpu_percent", "Host CPU", "%", sliced.host_cpu_percent(), targets.host_cpu_percent},
  };
}

}  // namespace clslice::bench
