#include "command/queue_hold.hpp"

#include <algorithm>

namespace clslice {
namespace {

std::atomic<std::size_t> unreleased_holds{0};

}  // namespace

QueueHold::QueueHold(std::shared_ptr<HoldGroup> group, QueueHolds causes)
    : group_(std::move(group)), causes_(std::move(causes)) {
  ++unreleased_holds;
}

QueueHold::~QueueHold() {
  if (!is_released()) --unreleased_holds;
}

bool QueueHold::any_is_held() { return unreleased_holds != 0; }

void QueueHold::attach(Gate gate) {
  const std::lock_guard lock(group_->mutex);
  if (!is_released()) gate_ = std::move(gate);
}

void QueueHold::wait() {
  std::unique_lock lock(group_->mutex);
  has_sleeper_ = true;
  group_->released.wait(lock, [&] { return is_released(); });
}

bool QueueHold::wait_for_any(const QueueHolds& holds, std::chrono::milliseconds limit) {
  HoldGroup& group = *holds.front()->group_;
  std::unique_lock lock(group.mutex);
  for (const auto& hold : holds) hold->has_sleeper_ = true;
  return group.released.wait_for(lock, limit, [&] {
    return std::any_of(holds.begin(), holds.end(), [](const auto& hold) { return hold->is_released(); });
  });
}

bool QueueHold::has_skipped_cause() const {
  return std::any_of(causes_.begin(), causes_.end(), [](const auto& cause) { return cause->state_ == State::skipped; });
}

// Returns whether a thread sleeps on it.
bool QueueHold::settle(Ending ending) {
  const bool is_failure = ending == Ending::failed;
  const QueueHolds causes = std::exchange(causes_, {});
  if (is_failure) group_->has_unreported_failure = true;
  const bool has_failed = is_failure || std::any_of(causes.begin(), causes.end(),
                                                    [](const auto& cause) { return cause->state_ == State::failed; });
  if (has_failed && group_->is_in_order) group_->passes_on_failure = true;
  const std::lock_guard lock(group_->mutex);
  state_ = ending == Ending::skipped                 ? State::skipped
           : has_failed || group_->passes_on_failure ? State::failed
                                                     : State::released;
  --unreleased_holds;
  return has_sleeper_;
}

// Once it is settled, attach() leaves the gate alone.
void QueueHold::release(Ending ending) {
  const bool has_sleeper = settle(ending);
  std::exchange(gate_, {}).open();  // The driver may run the program's callbacks here.
  if (has_sleeper) group_->released.notify_all();
}

EventHandle QueueHold::abandon() {
  if (settle(Ending::failed)) group_->released.notify_all();
  return gate_.event();
}

}  // namespace clslice
