#include "sizing/suspension_choice.hpp"

#include <algorithm>

namespace clslice {
namespace {

// A round trip to the host takes 30 to 150 us, so one round trip in each such interval costs a few percent.
constexpr Duration time_for_each_slice{2};

// A burst of a few hundred tiny launches is over too soon to matter.
constexpr Duration most_debt{500};

// Suspending a group that is shorter than this would take slices little longer than their round trips.
constexpr Duration shortest_worth_suspending{0.25};

}  // namespace

// Groups that share a compute unit slow each other down. So a slice keeps a GPU full only if it lasts several times as
// long as one group alone.
bool SuspensionChoice::Launch::is_long(Duration group_time, Duration target) const {
  return group_time > std::max(target / (fills_gpu ? 4 : 2), std::min(shortest_worth_suspending, target));
}

bool SuspensionChoice::has_short_groups(const Launch& launch, Duration target) const {
  if (!launch.item_work) return false;
  // The worst-case rate already includes a margin.
  return operation_time_ ? !launch.is_long(*operation_time_ * *launch.item_work, target)
                         : launch.slowest_operation * *launch.item_work <= target;
}

bool SuspensionChoice::is_wanted(const Launch& launch, Duration target, bool is_cautious) const {
  const bool is_precaution_cheap = debt_ <= most_debt && !has_wasteful_twin_;
  return !has_short_groups(launch, target) && (has_had_long_groups_ || is_cautious || is_precaution_cheap);
}

void SuspensionChoice::count_launch(Time now) {
  const Duration elapsed = now - last_launch_.value_or(now);
  last_launch_ = now;
  debt_ = std::max(debt_ - elapsed, Duration{}) + time_for_each_slice * static_cast<double>(slices_);
  debt_ = std::min(debt_, 2 * most_debt);
}

void SuspensionChoice::note_suspended(Count slices, bool had_long_group, std::optional<Duration> operation) {
  slices_ = slices;
  has_had_long_groups_ |= had_long_group;
  if (operation) operation_time_ = operation;
}

void SuspensionChoice::note_long_groups(const Launch& launch, Duration group_time) {
  has_had_long_groups_ = true;
  if (launch.item_work) operation_time_ = group_time / std::max(*launch.item_work, 1.0);
}

}  // namespace clslice
