#include "bench/tradeoff/chunking.hpp"

#include <algorithm>

namespace clslice::bench {
namespace {

constexpr Duration longest_tuning_trial{16};
constexpr std::uint64_t most_groups_per_unit = 8;

}  // namespace

void Chunking::study(const std::function<Duration(std::uint64_t)>& time_rows) {
  for (std::uint64_t rows = std::min(compute_units_, rows_); most_expensive_launch_ == Duration::zero();
       rows = std::min(2 * rows, rows_)) {
    // The first run may be compiling.
    trials_.emplace_back(rows, std::min(time_rows(rows), time_rows(rows)));
    if (rows == rows_ || trials_.back().second > longest_tuning_trial) break;
  }
  most_expensive_launch_ = std::max(most_expensive_launch_, time_rows(rows_));
}

std::uint64_t Chunking::rows_per_chunk(const Setting& setting) const {
  if (setting.time == Duration::zero()) return rows_;
  std::pair basis(rows_, most_expensive_launch_);
  if (setting.method == Method::tuned_chunks) {
    const auto fits = [&](const auto& trial) { return trial.second <= setting.time; };
    const auto largest = std::find_if(trials_.rbegin(), trials_.rend(), fits);
    basis = largest != trials_.rend() ? *largest : trials_.front();
  }
  const double wanted = static_cast<double>(basis.first) * (setting.time / basis.second);
  if (wanted >= static_cast<double>(rows_)) return rows_;

  // OpenCL does not report the wave, but it is usually the compute units times a small power of two.
  const auto rows = static_cast<std::uint64_t>(wanted);
  std::uint64_t unit = compute_units_ == 1 ? 1 : compute_units_ * most_groups_per_unit;
  while (unit > rows && unit > compute_units_) unit /= 2;
  return std::min(std::max(rows / unit * unit, unit), rows_);
}

}  // namespace clslice::bench
