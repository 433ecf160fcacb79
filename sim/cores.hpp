#pragma once

#include <functional>
#include <list>
#include <vector>

#include "sim/agenda.hpp"
#include "sim/hardware.hpp"

namespace clslice::sim {

/// One kernel, or one frame, as the device sees it.
struct Task {
  Duration setup{};  ///< Comes before the groups, and does not depend on the clock speed. A frame is only this.
  Count groups = 0;
  std::function<Duration(Count index)> cost;  ///< The time of a group at full speed, when it does not share its lanes.
  std::function<void(Count index)> on_group_end;

  // Its progress, which a soft stop keeps.
  Count issued = 0;
  Time start = never;
  Time end = never;
};

/// The compute units. Each place that becomes free goes to the next group of the oldest task that has one left.
class Cores {
 public:
  Cores(Agenda& agenda, const Hardware& hardware);

  /// `on_idle` is called when the task has ended or has been drained, but not when it is killed.
  void run(Task& task, std::function<void()> on_idle);

  /// Issues no more groups until the next run(). Those that are running finish.
  void drain() { is_draining_ = true; }

  /// Every task is taken off, and the groups that are running are lost.
  void kill();

  /// A multiple of the full speed. It applies to running groups too.
  void set_speed(double speed);

  /// How long a task has been on the cores.
  Duration busy_time() const { return busy_time_ + (running_.empty() ? Duration{} : agenda_.now() - updated_); }

  /// The time spent on groups, weighted by the fraction of all lanes in use, so a half-full wave counts as half.
  Duration compute_time() const { return compute_time_; }

 private:
  struct Running {
    Task* task;
    std::function<void()> on_idle;
    std::optional<Agenda::Ticket> setup_end{};  // Empty once its groups may start.
    Count residents = 0;
  };

  struct Resident {
    Running* owner;
    Count index;
    Duration left;
  };
  using Unit = std::vector<Resident>;

  double rate(const Unit& unit) const;
  void catch_up();
  void issue();
  void end_idle_tasks();
  void plan_next_end();
  void retire();

  Agenda& agenda_;
  const Count places_;
  const Count lanes_;
  std::vector<Unit> units_;
  double speed_ = 1;

  std::list<Running> running_;  // Oldest first.
  bool is_draining_ = false;
  Agenda::Ticket next_end_{};

  Time updated_{};
  Duration busy_time_{};
  Duration compute_time_{};
};

}  // namespace clslice::sim
