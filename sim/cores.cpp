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
  is_draining_ = false;
  task.start = std::min(task.start, agenda_.now());
  Running& running = running_.emplace_back(Running{&task, std::move(on_idle)});
  running.setup_end = agenda_.after(task.setup, [this, &running] {
    running.setup_end.reset();
    retire();
  });
}

void Cores::kill() {
  catch_up();
  agenda_.cancel(next_end_);
  for (Unit& unit : units_) unit.clear();
  for (const Running& running : std::exchange(running_, {})) {
    if (running.setup_end) agenda_.cancel(*running.setup_end);
  }
}

void Cores::set_speed(double speed) {
  catch_up();
  speed_ = speed;
  plan_next_end();
}

double Cores::rate(const Unit& unit) const {
  return speed_ * static_cast<double>(lanes_) / static_cast<double>(std::max<Count>(unit.size(), lanes_));
}

void Cores::catch_up() {
  const Duration elapsed = agenda_.now() - std::exchange(updated_, agenda_.now());
  if (!running_.empty()) busy_time_ += elapsed;
  Count lanes_in_use = 0;
  for (Unit& unit : units_) {
    const Duration done = elapsed * rate(unit);
    for (Resident& group : unit) group.left -= done;
    lanes_in_use += std::min<Count>(unit.size(), lanes_);
  }
  compute_time_ += elapsed * static_cast<double>(lanes_in_use) / static_cast<double>(lanes_ * units_.size());
}

void Cores::issue() {
  for (Running& running : running_) {
    if (is_draining_ || running.setup_end) return;
    for (Task& task = *running.task; task.issued < task.groups; ++task.issued) {
      Unit& emptiest = *std::min_element(units_.begin(), units_.end(),
                                         [](const Unit& a, const Unit& b) { return a.size() < b.size(); });
      if (emptiest.size() == places_) return;
      emptiest.push_back({&running, task.issued, task.cost(task.issued)});
      ++running.residents;
    }
  }
}

void Cores::plan_next_end() {
  agenda_.cancel(next_end_);
  Duration soonest = Duration::max();
  for (const Unit& unit : units_) {
    for (const Resident& group : unit) soonest = std::min(soonest, group.left / rate(unit));
  }
  if (soonest != Duration::max()) next_end_ = agenda_.after(soonest, [this] { retire(); });
}

void Cores::retire() {
  catch_up();
  for (Unit& unit : units_) {
    const auto ended =
        std::partition(unit.begin(), unit.end(), [](const Resident& group) { return group.left > rounding_error; });
    std::for_each(ended, unit.end(), [](const Resident& group) {
      --group.owner->residents;
      group.owner->task->on_group_end(group.index);
    });
    unit.erase(ended, unit.end());
  }
  issue();
  plan_next_end();
  end_idle_tasks();
}

void Cores::end_idle_tasks() {
  std::vector<std::function<void()>> callbacks;  // They may run new tasks, so are called last.
  running_.remove_if([&](const Running& running) {
    const bool has_issued_all = running.task->issued == running.task->groups;
    if (running.setup_end || running.residents != 0 || !(has_issued_all || is_draining_)) return false;
    if (has_issued_all) running.task->end = agenda_.now();
    callbacks.push_back(running.on_idle);
    return true;
  });
  for (const auto& callback : callbacks) callback();
}

}  // namespace clslice::sim
