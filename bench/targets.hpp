// The cases of clslice-bench, and the targets of each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/comparison.hpp"
#include "bench/tasks.hpp"

namespace clslice::bench {

/// Upper limits. A figure without one is only reported.
struct Targets {
  std::optional<double> added_percent = {};
  std::optional<double> probe_p99_budgets = {};
  std::optional<double> longest_slice_budgets = {};
  std::optional<double> host_cpu_percent = {};
  std::optional<double> added_enqueue_us = {};
};

struct Case {
  std::string name;
  Duration budget;
  MakeTask make_task;
  Targets on_gpu;
  Targets on_cpu;
  bool expects_warning = false;
  std::optional<Suspend> suspend{};  ///< Only for a case that goes through the library.
};

std::vector<Case> all_cases();

struct Figure {
  std::string key;  ///< In JSON.
  std::string label;
  std::string unit;
  double value;
  std::optional<double> target;

  bool met() const { return !target || value <= *target; }
};

struct CaseReport {
  CaseReport(const Case& measured, const Task& task, bool is_gpu, Comparison result);

  /// The output was correct, and any expected warning appeared. Unlike a target, this does not depend on timing.
  bool sound() const { return comparison.identical && !warning_missing; }

  std::string name;
  std::string size;
  Comparison comparison;
  std::vector<Figure> figures;
  bool warning_missing;
};

}  // namespace clslice::bench
