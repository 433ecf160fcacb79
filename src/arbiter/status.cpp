#include "arbiter/status.hpp"

#include <cmath>

#include "policy/overrun.hpp"

namespace clslice {
namespace {

constexpr Duration first_bucket_start = std::chrono::microseconds(1);
constexpr double buckets_per_doubling = 8;

}  // namespace

std::size_t SliceTimes::bucket_of(Duration time) {
  const double bucket = std::log2(time / first_bucket_start) * buckets_per_doubling;
  return bucket > 0 ? static_cast<std::size_t>(std::min<double>(bucket, bucket_count - 1)) : 0;
}

Duration SliceTimes::end_of_bucket(std::size_t bucket) {
  return first_bucket_start * std::exp2(static_cast<double>(bucket + 1) / buckets_per_doubling);
}

void SliceTimes::add(Duration time) {
  shortest = count++ == 0 ? time : std::min(shortest, time);
  longest = std::max(longest, time);
  total += time;
  ++buckets[bucket_of(time)];
}

void SliceTimes::add(const SliceTimes& others) {
  if (others.count == 0) return;
  shortest = count == 0 ? others.shortest : std::min(shortest, others.shortest);
  longest = std::max(longest, others.longest);
  count += others.count;
  total += others.total;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) buckets[bucket] += others.buckets[bucket];
}

Duration SliceTimes::quantile(double fraction) const {
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket + 1 < bucket_count; ++bucket) {
    seen += buckets[bucket];
    if (static_cast<double>(seen) >= fraction * static_cast<double>(count)) {
      return std::min(end_of_bucket(bucket), longest);
    }
  }
  return longest;
}

void Occupancy::add_slice(Duration time, Duration launch_time, Duration budget_in_force) {
  device_time += time;
  longest_launch = std::max(longest_launch, launch_time);
  if (breaks_budget(time, budget_in_force)) slices_over_budget += time;
  if (time > display_frame) slices_over_frame += time;
  // When a slice takes its launch past a frame, the launch's earlier slices are counted too.
  if (launch_time > display_frame) launches_over_frame += launch_time - time > display_frame ? time : launch_time;
  if (time <= longest_slice) return;
  longest_slice = time;
  budget = budget_in_force;
  cause = {};
  remedy = {};
}

void Occupancy::add(const Occupancy& other) {
  device_time += other.device_time;
  longest_launch = std::max(longest_launch, other.longest_launch);
  slices_over_budget += other.slices_over_budget;
  slices_over_frame += other.slices_over_frame;
  launches_over_frame += other.launches_over_frame;
  if (other.longest_slice <= longest_slice) return;
  longest_slice = other.longest_slice;
  budget = other.budget;
  cause = other.cause;
  remedy = other.remedy;
}

bool KernelTotals::has_possible_times() const {
  const Occupancy& held = occupancy;
  const std::array times{slices.total,
                         slices.shortest,
                         slices.longest,
                         group_latency,
                         held.budget,
                         held.device_time,
                         held.longest_launch,
                         held.longest_slice,
                         held.slices_over_budget,
                         held.slices_over_frame,
                         held.launches_over_frame};
  return std::all_of(times.begin(), times.end(), is_possible_time);
}

void KernelTotals::add(const KernelTotals& later) {
  sliced_launches += later.sliced_launches;
  whole_launches += later.whole_launches;
  direct_launches += later.direct_launches;
  failed_slices += later.failed_slices;
  slices.add(later.slices);
  occupancy.add(later.occupancy);
  if (later.wave_groups != 0) {
    group_latency = later.group_latency;
    wave_groups = later.wave_groups;
  }
  if (later.route() != Route::whole) route_number = later.route_number;
  if (!later.whole_reason.text().empty()) whole_reason = later.whole_reason;
}

}  // namespace clslice
