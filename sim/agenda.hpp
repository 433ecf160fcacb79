#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <utility>

#include "core/time.hpp"

namespace clslice::sim {

/// The virtual clock, and what is due on it. Actions due at one moment run in the order in which they were added.
class Agenda {
 public:
  using Action = std::function<void()>;
  using Ticket = std::pair<Time, std::uint64_t>;

  Time now() const { return now_; }

  Ticket at(Time due, Action action) {
    return actions_.emplace(Ticket{std::max(due, now_), ++tickets_}, std::move(action)).first->first;
  }

  Ticket after(Duration delay, Action action) { return at(now_ + delay, std::move(action)); }

  /// Does nothing if the action has run, or the ticket is a default one.
  void cancel(const Ticket& ticket) { actions_.erase(ticket); }

  /// Moves time on until `is_done`. Returns false if that takes longer than `limit`, as a hang does.
  bool run_until(const std::function<bool()>& is_done, Duration limit = std::chrono::minutes(2)) {
    const Time deadline = now_ + limit;
    while (!is_done()) {
      if (before_each) before_each();
      if (actions_.empty() || actions_.begin()->first.first > deadline) {
        now_ = std::max(now_, deadline);
        return false;
      }
      const auto next = actions_.extract(actions_.begin());
      now_ = next.key().first;
      next.mapped()();
    }
    return true;
  }

  void run_for(Duration time) {
    run_until([] { return false; }, time);
  }

  /// Where the host notices that its wakeup has been rung.
  Action before_each;

 private:
  Time now_{std::chrono::hours(1)};  // A steady clock does not start at zero either.
  std::uint64_t tickets_ = 0;
  std::map<Ticket, Action> actions_;
};

/// The same numbers on every platform, which the standard's distributions do not promise.
class Noise {
 public:
  explicit Noise(std::uint32_t seed) : engine_(seed) {}

  /// Uniform, from 1 - `amplitude` to 1 + `amplitude`.
  double factor(double amplitude) {
    return 1 + amplitude * (2 * static_cast<double>(engine_()) / static_cast<double>(std::mt19937::max()) - 1);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace clslice::sim
