#include "sizing/caution.hpp"

#include <algorithm>

namespace clslice {
namespace {

constexpr double least_jump_ratio = 4;

// No desktop frame takes this long, so a longer jump cannot be blamed on one.
constexpr Duration freeze{100};

// A jump earns one cautious launch for each such interval that it lasted. A cautious launch takes some ten slices, so a
// false alarm costs about as much time as the jump itself.
constexpr Duration jump_for_each_launch{1};

}  // namespace

bool Caution::is_jump(Duration time, Duration expected, Duration budget) {
  return time > least_jump_ratio * std::max(expected, budget);
}

void Caution::note_jump(Duration time, bool is_certain) {
  // Ignore a jump that is not much longer than one already forgiven. Beside a busy desktop, false alarms of the same
  // length would otherwise never stop.
  if (time < std::min(2 * longest_forgiven_, freeze)) return;
  is_permanent_ |= time >= freeze && (is_certain || longest_forgiven_ >= freeze);
  longest_jump_ = std::max(longest_jump_, time);
  launches_left_ = std::max(launches_left_, static_cast<Count>(time / jump_for_each_launch));
}

void Caution::note_launch(Duration time, Duration expected, Duration budget) {
  is_permanent_ |= is_jump(time, expected, budget);
  if (launches_left_ != 0 && --launches_left_ == 0) longest_forgiven_ = longest_jump_;
}

}  // namespace clslice
