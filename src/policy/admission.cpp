#include "policy/admission.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "core/text.hpp"
#include "policy/turns.hpp"

namespace clslice {
namespace {

// A set of tasks that needs more steps than this is extremely close to full load, and is refused.
constexpr int most_steps = 100'000;

class Analysis {
 public:
  Analysis(const std::vector<Demand>& demands, Policy policy, const Hindrance& hindrance)
      : demands_(demands), policy_(policy), hindrance_(hindrance) {}

  /// The first task that may be late.
  const Demand* late_task() const {
    const std::optional<Duration> busy = policy_ == Policy::earliest_deadline ? busy_period(nullptr) : std::nullopt;
    for (const Demand& task : demands_) {
      if (task.is_frame) continue;
      const bool is_safe = policy_ == Policy::earliest_deadline
                               ? busy && meets_demand(task, *busy)
                               : busy_period(&task).value_or(Duration::max()) <= task.deadline;
      if (!is_safe) return &task;
    }
    return nullptr;
  }

 private:
  /// How much of `span` less urgent work can take: the turn in flight, and the turns that keep that work from starving.
  Duration hindered(Duration span) const {
    const double reliefs = policy_ == Policy::strict_priority ? 0 : reliefs_in(span);
    return hindrance_.blocking * (1 + reliefs);
  }

  // A *relief* is a turn given to less urgent work so that it does not starve. It is postponed while a deadline is
  // near, but only up to a limit.
  double reliefs_in(Duration span) const {
    const double budgets = span / hindrance_.budget;
    return budgets <= Turns::patience ? 0 : std::ceil(budgets / Turns::patience);
  }

  Duration released_in(const Demand& demand, Duration span) const {
    // A frame can begin late, and so come closer to the next.
    return std::ceil((span + (demand.is_frame ? demand.cost : Duration{})) / demand.period) * device_time(demand);
  }

  Duration device_time(const Demand& demand) const { return demand.cost / (demand.is_frame ? 1 : hindrance_.share); }

  /// How long the device stays busy with all that is at least as urgent as `task`, or with all if it is null.
  std::optional<Duration> busy_period(const Demand* task) const {
    Duration span = hindrance_.blocking;
    for (int step = 0; step < most_steps; ++step) {
      Duration work = hindered(span);
      for (const Demand& other : demands_) {
        if (task == nullptr || other.is_frame || other.priority >= task->priority) work += released_in(other, span);
      }
      if (work <= span) return span;
      span = work;
      if (span > Turns::utmost_patience * hindrance_.budget && task == nullptr) break;
    }
    return std::nullopt;
  }

  /// At each of the task's deadlines in the busy period, all that is due by then must fit.
  bool meets_demand(const Demand& task, Duration busy) const {
    for (Duration span = task.deadline; span <= std::max(busy, task.deadline); span += task.period) {
      Duration work = hindered(span);
      for (const Demand& other : demands_) {
        const double due = std::floor((span - other.deadline) / other.period + 1e-9) + 1;
        work += other.is_frame ? released_in(other, span) : due * device_time(other);
      }
      if (work > span) return false;
    }
    return true;
  }

  const std::vector<Demand>& demands_;
  Policy policy_;
  const Hindrance& hindrance_;
};

}  // namespace

Admission test_admission(const std::vector<Demand>& demands, Policy policy, const Hindrance& hindrance) {
  Admission admission;
  for (const Demand& demand : demands) admission.utilisation += demand.cost / demand.period;
  if (admission.utilisation > hindrance.share) {
    admission.reason = fmt::format("the tasks and reservations need {:.0f}% of the device, and may have {:.0f}%",
                                   admission.utilisation * 100, hindrance.share * 100);
  } else if (policy == Policy::fair) {
    admission.reason = "the fair policy ignores deadlines; choose priority or edf";
  } else if (const Demand* late = Analysis(demands, policy, hindrance).late_task()) {
    admission.reason = fmt::format(
        "the task with a period of {} may miss its deadline of {}, since slices in flight can block it for {}; lower "
        "the budget or the load",
        to_text(late->period), to_text(late->deadline), to_text(hindrance.blocking));
  }
  admission.is_admitted = admission.reason.empty();
  return admission;
}

}  // namespace clslice
