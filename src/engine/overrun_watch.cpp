#include "engine/overrun_watch.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "engine/kernel.hpp"

namespace clslice {
namespace {

// For how long a kernel's first run may be with the driver's compiler before the time counts.
constexpr Duration compile_grace = std::chrono::seconds(8);

/// Opens its gates as it goes.
struct LateGates {
  std::vector<EventHandle> gates;

  ~LateGates() {
    for (const EventHandle& gate : gates) driver().clSetUserEventStatus(gate.get(), CL_COMPLETE);
  }
};

class OverrunWarner final : public Observer {
 public:
  explicit OverrunWarner(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void turn_overran(const DeviceInfo& /*device*/, const Turn& turn, Duration running, Duration expected) override {
    try {
      const std::string subject = turn.kernel != nullptr
                                      ? fmt::format("kernel '{}' has been running {} of {}", turn.kernel->name,
                                                    groups_text(turn.first_group, turn.slice.groups), turn.total_groups)
                                      : fmt::format("a batch of {} short launches has been running", turn.launches);
      warn_(fmt::format("{} for {}{}. Only the driver can stop a running work-group; a resumable loop can be cancelled",
                        subject, to_text(running),
                        expected.count() > 0 ? fmt::format(", where {} was expected", to_text(expected)) : ""));
    } catch (...) {
      // There is no caller to give it to.
    }
  }

 private:
  std::function<void(const std::string&)> warn_;
};

}  // namespace

bool OverrunWatch::look(const std::deque<Flight>& flights, const Terms& terms) {
  if (flights.empty() || !flights.front().turn.event) return false;
  const Flight& flight = flights.front();
  cl_event event = flight.turn.event.get();
  if (const std::pair key(event, flight.submitted); std::exchange(watched_, key) != key) {
    compile_time_ = {};
    is_reported_ = false;
  }
  if (flight.turn.may_be_compiling && flight.watched_time < compile_grace && execution_status(event) > CL_RUNNING) {
    compile_time_ = flight.watched_time;
  }

  const Duration running = flight.watched_time - compile_time_;
  const Duration expected = flight.expected_time();
  const Overrun overrun = overrun_of(running, expected, terms.budget);
  if (overrun == Overrun::none) return false;
  if (overrun >= Overrun::runaway && !std::exchange(is_reported_, true)) {
    for (const auto& observer : observers_) observer->turn_overran(device_, flight.turn, running, expected);
  }
  const bool is_wanted = flight.work->turn_is_late(flight.turn, running);
  return overrun >= (is_wanted ? Overrun::stuck : Overrun::runaway);
}

void abandon_works(const std::vector<std::shared_ptr<Work>>& works, const std::deque<Flight>& flights) {
  using Reference = std::shared_ptr<LateGates>;
  const auto late = std::make_shared<LateGates>();
  for (const auto& work : works) {
    if (EventHandle gate = work->abandon()) late->gates.push_back(std::move(gate));
  }
  if (late->gates.empty()) return;
  const auto let_go = [](cl_event, cl_int, void* data) { delete static_cast<Reference*>(data); };
  for (const Flight& flight : flights) {
    if (!flight.turn.event) continue;
    auto* reference = new Reference(late);
    if (driver().clSetEventCallback(flight.turn.event.get(), CL_COMPLETE, let_go, reference) != CL_SUCCESS) {
      late->gates.clear();
      delete reference;
    }
  }
}

std::shared_ptr<Observer> overrun_warner(std::function<void(const std::string&)> warn) {
  return std::make_shared<OverrunWarner>(std::move(warn));
}

}  // namespace clslice
