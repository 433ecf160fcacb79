#include "scheduler/overrun_watch.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "policy/overrun.hpp"

namespace clslice {
namespace {

// A kernel's first run may spend this long in the driver's compiler before its time starts to count.
constexpr Duration compile_grace = std::chrono::seconds(8);

/// Opens its gates when it is destroyed.
struct LateGates {
  std::vector<EventHandle> gates;

  ~LateGates() {
    for (const EventHandle& gate : gates) driver().clSetUserEventStatus(gate.get(), CL_COMPLETE);
  }
};

std::string what_is_running(const Submission& submission) {
  if (submission.kind == Submission::Kind::batch)
    return fmt::format("a batch of {} short launches has been running", submission.commands);
  if (submission.kind == Submission::Kind::transfer)
    return fmt::format("the transfer {} has been moving {} bytes", submission.name, submission.bytes);
  return fmt::format("kernel '{}' has been running {} of {}", submission.name,
                     groups_text(submission.first_group, submission.slice.groups), submission.total_groups);
}

class OverrunWarner final : public Observer {
 public:
  explicit OverrunWarner(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void overran(const DeviceInfo& /*device*/, const Submission& submission, Duration running,
               Duration expected) override {
    warn_(fmt::format(
        "{} for {}{}{}", what_is_running(submission), to_text(running),
        expected.count() > 0 ? fmt::format(", where {} was expected", to_text(expected)) : "",
        submission.kind == Submission::Kind::transfer
            ? ""
            : ". Only the driver can stop a running work-group; a kernel that is suspended can be cancelled"));
  }

 private:
  std::function<void(const std::string&)> warn_;
};

}  // namespace

bool watch_for_overrun(Outstanding& running, Duration budget, const DeviceSetup& device) {
  const Submission& submission = running.submission;
  if (!submission.event) return false;
  // A driver that reports when a command starts may compile for any time before that. For other drivers we can only
  // guess.
  const bool reports_running = device.profile.reports_running;
  const bool may_be_compiling = reports_running ? submission.may_be_compiling || running.watched_time > budget
                                                : submission.may_be_compiling && running.watched_time < compile_grace;
  const bool has_not_started = may_be_compiling && execution_status(submission.event.get()) > CL_RUNNING;
  if (has_not_started) running.compile_time = running.watched_time;

  // One that never starts is not reported as running, but it cannot be waited for without end.
  const Duration time =
      running.watched_time - (has_not_started ? std::min(running.compile_time, compile_grace) : running.compile_time);
  const Duration expected = running.expected_time();
  const Overrun overrun = overrun_of(time, expected, budget);
  if (overrun == Overrun::none) return false;
  if (overrun >= Overrun::runaway && !has_not_started && !std::exchange(running.is_reported, true))
    device.tell(&Observer::overran, submission, time, expected);
  return overrun >= (running.command->is_still_wanted(submission, time) ? Overrun::stuck : Overrun::runaway);
}

void abandon_commands(const std::vector<std::shared_ptr<Command>>& commands, const std::vector<cl_event>& events,
                      const std::string& cause) {
  using Reference = std::shared_ptr<LateGates>;
  const auto late = std::make_shared<LateGates>();
  for (const auto& command : commands) {
    if (EventHandle gate = command->abandon(cause)) late->gates.push_back(std::move(gate));
  }
  if (late->gates.empty()) return;
  const auto let_go = [](cl_event, cl_int, void* data) { delete static_cast<Reference*>(data); };
  for (cl_event event : events) {
    auto* reference = new Reference(late);
    if (driver().clSetEventCallback(event, CL_COMPLETE, let_go, reference) != CL_SUCCESS) {
      late->gates.clear();
      delete reference;
    }
  }
}

std::shared_ptr<Observer> overrun_warner(std::function<void(const std::string&)> warn) {
  return std::make_shared<OverrunWarner>(std::move(warn));
}

}  // namespace clslice
