#include "sim/cores.hpp"

#include <algorithm>

namespace clslice::sim {
namespace {

constexpr Duration rounding_error = std::chrono::nanoseconds(1);

}  // namespace

Cores::Cores(Agenda& agenda, const Hardware& hardware)
    : agenda_(agenda),
      places_(hardware.groups_per_unit),
      lanes_(hardware.lanes_per_unit.value_or(places_)),
      units_(static_cast<std::size_t>(hardware.compute_units)) {}

void Cores::run(Task& task, std::function<void()> on_idle) {
  catch_up();
  task_ = &task;
  on_idle_ = std::move(on_idle);
  is_draining_ = false;
  task.start = std::min(task.start, agenda_.now());
  next_end_ = agenda_.after(task.setup, [this] { retire(); });
}

void Cores::kill() {
  catch_up();
  agenda_.cancel(next_end_);
  for (Unit& unit : units_) unit.clear();
  task_ = nullptr;
}

void Cores::set_speed(double speed) {
  catch_up();
  speed_ = speed;
  if (has_residents()) {
    agenda_.cancel(next_end_);
    plan_next_end();
  }
}

double Cores::rate(const Unit& unit) const {
  return speed_ * static_cast<double>(lanes_) / static_cast<double>(std::max<Count>(unit.size(), lanes_));
}

void Cores::catch_up() {
  const Duration elapsed = agenda_.now() - std::exchange(updated_, agenda_.now());
  if (task_ != nullptr) busy_time_ += elapsed;
  Count lanes_in_use = 0;
  for (Unit& unit : units_) {
    const Duration done = elapsed * rate(unit);
    for (Resident& group : unit) group.left -= done;
    lanes_in_use += std::min<Count>(unit.size(), lanes_);
  }
  compute_time_ += elapsed * static_cast<double>(lanes_in_use) / static_cast<double>(lanes_ * units_.size());
}

void Cores::issue() {
  while (!is_draining_ && task_->issued < task_->groups) {
    Unit& emptiest = *std::min_element(units_.begin(), units_.end(),
                                       [](const Unit& a, const Unit& b) { return a.size() < b.size(); });
    if (emptiest.size() == places_) return;
    emptiest.push_back({task_->issued, task_->cost(task_->issued)});
    ++task_->issued;
  }
}

void Cores::plan_next_end() {
  Duration soonest = Duration::max();
  for (const Unit& unit : units_) {
    for (const Resident& group : unit) soonest = std::min(soonest, group.left / rate(unit));
  }
  next_end_ = agenda_.after(soonest, [this] { retire(); });
}

void Cores::retire() {
  catch_up();
  for (Unit& unit : units_) {
    const auto ended =
        std::partition(unit.begin(), unit.end(), [](const Resident& group) { return group.left > rounding_error; });
    std::for_each(ended, unit.end(), [&](const Resident& group) { task_->on_group_end(group.index); });
    unit.erase(ended, unit.end());
  }
  issue();
  if (has_residents()) return plan_next_end();

  if (task_->issued == task_->groups) task_->end = agenda_.now();
  task_ = nullptr;
  std::exchange(on_idle_, {})();
}

bool Cores::has_residents() const {
  return std::any_of(units_.begin(), units_.end(), [](const Unit& unit) { return !unit.empty(); });
}

}  // namespace clslice::sim
