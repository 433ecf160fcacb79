// The process's status file, and the report, summary and trace that the variables ask for.

#include <unistd.h>

#include <cstdlib>

#include "layer/layer.hpp"
#include "layer/observing.hpp"
#include "platform/guest_output.hpp"
#include "report/outputs.hpp"
#include "report/report.hpp"
#include "report/status_observer.hpp"
#include "report/trace.hpp"

namespace clslice::layer {
namespace {

struct Records {
  const pid_t pid = getpid();
  const Outputs outputs = Outputs().resolved();
  const std::shared_ptr<StatusObserver> status = std::make_shared<StatusObserver>();
  const std::shared_ptr<TraceObserver> trace =
      outputs.trace ? std::make_shared<TraceObserver>(*outputs.trace, warn) : nullptr;
};

/// A program that knows nothing of clslice cannot be handed an Error, so it gets a warning.
class FailureWarner final : public Observer {
 public:
  void command_ended(const DeviceInfo& /*device*/, const std::string& /*name*/, const Statistics& /*statistics*/,
                     const std::optional<Error>& error) override {
    // The program already knows about a command that its own failed event has cancelled.
    if (error && error->code() != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) warn(error->what());
  }
};

void finish_records() {
  const Records& records = forever<Records>();
  if (records.pid != getpid()) return;  // A forked child inherits the handler.
  records.status->retire();
  try {
    if (records.trace) records.trace->flush();
    if (!records.outputs.observe) {
      for (const std::string& warning : records.status->unmatched_names(first_options())) warn(warning);
    }
    if (!records.outputs.report && !records.outputs.summary) return;
    Report report;
    report.add(records.status->copy());
    if (records.outputs.summary && report.has_kernels()) print_to_stderr(report.summary());
    if (records.outputs.report) report.merge_into(*records.outputs.report);
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

const Records& started_records() {
  const Records& records = forever<Records>();
  // Before any launch, so it runs after the runtime has been parked.
  [[maybe_unused]] static const int registered = std::atexit(finish_records);
  return records;
}

}  // namespace

Observers observers_of_observed(const DeviceInfo& device) {
  const Records& records = started_records();
  records.status->mark_observed(device);
  return records.trace ? Observers{records.status, records.trace} : Observers{records.status};
}

Runtime::Environment make_environment() {
  const Records& records = started_records();
  Runtime::Environment environment;
  environment.observers = {records.status, std::make_shared<FailureWarner>()};
  if (records.trace) environment.observers.push_back(records.trace);
  environment.controls = [status = records.status] { return status->controls(); };
  return environment;
}

}  // namespace clslice::layer
