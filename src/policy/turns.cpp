#include "policy/turns.hpp"

#include <algorithm>
#include <optional>

namespace clslice {

bool outranks(Policy policy, const Rank& a, const Rank& b) {
  if (policy == Policy::earliest_deadline && a.deadline != b.deadline) return a.deadline < b.deadline;
  return policy != Policy::fair && a.priority > b.priority;
}

Turns::Choice Turns::choose(const std::vector<Contender>& contenders, Policy policy, Duration budget, Time now) const {
  const auto is_owed_more = [](const Account& a, const Account& b) { return a.served_ < b.served_; };
  const auto goes_before = [&](const Contender& a, const Contender& b) {
    return outranks(policy, a.rank, b.rank) ||
           (!outranks(policy, b.rank, a.rank) && is_owed_more(*a.account, *b.account));
  };
  const auto first = std::min_element(contenders.begin(), contenders.end(), goes_before);

  std::optional<std::size_t> neediest;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (!outranks(policy, first->rank, contenders[i].rank)) continue;
    if (!neediest || is_owed_more(*contenders[i].account, *contenders[*neediest].account)) neediest = i;
  }
  const bool is_pressed = first->rank.deadline >= now && first->rank.deadline <= now + patience * budget;
  if (neediest && policy != Policy::strict_priority &&
      passed_over_ >= budget * (is_pressed ? utmost_patience : patience)) {
    return {*neediest, false, true};
  }
  return {static_cast<std::size_t>(first - contenders.begin()), neediest.has_value(), false};
}

void Turns::begin_turn(Account& account, const Choice& choice, Duration expected) {
  // Time spent absent or paused earns no credit: a newcomer starts level with the turn in progress.
  clock_ = std::max(account.served_, clock_);
  account.served_ = clock_ + expected;
  passed_over_ = choice.passes_over ? passed_over_ + expected : Duration{};
}

}  // namespace clslice
