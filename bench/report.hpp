// What the programs print. text_report.cpp and json_report.cpp implement it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/blas_reference.hpp"
#include "bench/comparison.hpp"
#include "bench/targets.hpp"

namespace clslice::bench {

struct MatmultReport {
  std::string device;
  std::string probe;
  std::string kernel;
  Precision precision;
  std::size_t size;
  std::uint64_t iterations;
  double gigaflop_per_run;
  Comparison comparison;
  Verification verification;

  bool verified() const { return verification.wrong_elements == 0 && comparison.identical; }
  double gflops(const Runs& runs) const { return gigaflop_per_run / runs.median_seconds(); }
};

std::string as_text(const MatmultReport& report);
std::string as_json(const MatmultReport& report);

/// The `Time:` and `Gflops:` lines, of the sliced runs if there are any.
std::string as_timing_lines(const MatmultReport& report);

std::string as_text(const CaseReport& report);
std::string as_json(const std::string& device, const std::string& probe, const std::vector<CaseReport>& reports);

}  // namespace clslice::bench
