#pragma once

#include <cstddef>
#include <vector>

#include "clslice/schedule.hpp"
#include "core/time.hpp"

namespace clslice {

struct Rank {
  int priority = 0;
  Time deadline = never;
};

/// Whether the policy puts `a` before `b`, whatever time they have had.
bool outranks(Policy policy, const Rank& a, const Rank& b);

/// Decides who has the next turn: by the policy, and among equals by start-time fair queueing, so that the one who has
/// had least device time goes next.
class Turns {
 public:
  /// After being passed over for this many budgets, less urgent work gets a turn, unless that would endanger a
  /// deadline.
  static constexpr double patience = 50;

  /// After this many budgets, it gets a turn regardless.
  static constexpr double utmost_patience = 500;

  class Account {
    friend class Turns;
    Duration served_{};
  };

  struct Contender {
    Account* account = nullptr;
    Rank rank;
  };

  struct Choice {
    std::size_t index = 0;
    bool passes_over = false;  ///< Some contender lost by rank.
    bool is_relief = false;    ///< The chosen one is outranked, but has waited so long that it gets a turn.
  };

  /// `contenders` is not empty.
  Choice choose(const std::vector<Contender>& contenders, Policy policy, Duration budget, Time now) const;

  void begin_turn(Account& account, const Choice& choice, Duration expected);

  static void end_turn(Account& account, Duration expected, Duration actual) { account.served_ += actual - expected; }

 private:
  Duration clock_{};
  Duration passed_over_{};  // Device time given away, without a break, while someone less urgent was ready.
};

}  // namespace clslice
