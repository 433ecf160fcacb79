#pragma once

#include <algorithm>

#include "clslice/duration.hpp"

namespace clslice {

/// Start-time fair queueing: of those who are ready, the one who has had least device time goes next.
class FairTurns {
 public:
  class Account {
    friend class FairTurns;
    Duration served_{};
  };

  bool goes_before(const Account& a, const Account& b) const { return standing(a) < standing(b); }

  void begin_turn(Account& account, Duration expected) {
    clock_ = standing(account);
    account.served_ = clock_ + expected;
  }

  static void end_turn(Account& account, Duration expected, Duration actual) { account.served_ += actual - expected; }

 private:
  // Time spent absent or paused earns no credit: a newcomer starts level with the turn in progress.
  Duration standing(const Account& account) const { return std::max(account.served_, clock_); }

  Duration clock_{};
};

}  // namespace clslice
