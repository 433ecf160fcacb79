#include "report/status_observer.hpp"

#include <cstdlib>

#include "arbiter/status_folder.hpp"
#include "core/option_table.hpp"

namespace clslice {

StatusObserver::StatusObserver()
    : run_folder_(enclosing_run_folder()),
      is_watched_for_hangs_(is_run_watching_for_hangs()),
      named_by_run_(run_folder_.empty() ? KernelMentions() : kernels_named_in(options_from_variables(secure_getenv))),
      file_(run_folder_.empty() ? prepare_runtime_folder() : run_folder_) {
  if (!file_.is_in_folder()) note_status_missing();
}

void StatusObserver::retire() {
  if (run_folder_.empty()) file_.remove();
}

StatusObserver::Watched* StatusObserver::watched(const DeviceInfo& device) {
  for (Watched& known : devices_) {
    if (known.id == device.id) return &known;
  }
  const std::size_t index = devices_.size();
  if (index == ProcessStatus::most_devices) return nullptr;
  file_.process().devices[index].name.assign(device.name);
  file_.process().device_count = index + 1;
  return &devices_.emplace_back(Watched{device.id, index});
}

std::size_t StatusObserver::index_of(Watched& device, const std::string& name) {
  if (const auto known = device.kernels.find(name); known != device.kernels.end()) return known->second;
  const std::size_t index = file_.add_kernel(name, device.index);
  if (device.kernels.size() < ProcessStatus::most_kernels) device.kernels.emplace(name, index);
  return index;
}

void StatusObserver::show_oldest_turn(const Watched& device) {
  const Turn& oldest = device.outstanding.begin()->second;
  file_.process().devices[device.index].turn = oldest.status;
  file_.process().details[device.index].may_compile = oldest.may_compile ? 1 : 0;
}

void StatusObserver::submitted(const DeviceInfo& device, const Submission& submission, Time now, Duration expected) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  TurnStatus begun{TurnStatus::batch, submission.first_group, submission.slice.groups, submission.total_groups, now,
                   expected};
  if (submission.kind != Submission::Kind::batch) {
    const std::size_t index = index_of(*on, std::string(submission.name));
    begun.kernel = index;
    KernelTotals& totals = file_.kernel(index);
    if (submission.is_first) ++(submission.is_whole ? totals.whole_launches : totals.sliced_launches);
    if (submission.route != Route::whole) totals.route_number = static_cast<std::uint64_t>(submission.route);
  }
  DeviceStatus& status = file_.process().devices[on->index];
  if (on->outstanding.empty() || begun.kernel == status.turn.kernel) status.earlier_time = submission.earlier_time;
  on->outstanding.emplace(submission.number, Turn{begun, submission.may_be_compiling});
  if (on->outstanding.size() == 1) show_oldest_turn(*on);
  ++status.turns_begun;
}

void StatusObserver::completed(const DeviceInfo& device, const Submission& submission, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  const auto ended = on->outstanding.find(submission.number);
  if (ended == on->outstanding.end()) return;
  DeviceStatus& status = file_.process().devices[on->index];
  if (const std::uint64_t kernel = ended->second.status.kernel; kernel != TurnStatus::batch) {
    KernelTotals& totals = file_.kernel(static_cast<std::size_t>(kernel));
    totals.slices.add(outcome.time);
    totals.occupancy.add_slice(outcome.time, outcome.command_time, status.budget);
    if (outcome.status < CL_COMPLETE) ++totals.failed_slices;
  }
  ++status.turns_ended;
  status.busy_time += outcome.time;
  status.last_turn_time = outcome.time;
  // The next turn may have been waiting for this one. An older turn that this one overtook was not.
  const auto next = on->outstanding.erase(ended);
  if (next != on->outstanding.end()) next->second.status.since = std::max(next->second.status.since, outcome.end);
  if (on->outstanding.empty()) return;
  if (on->outstanding.begin()->second.status.kernel != status.turn.kernel) status.earlier_time = {};
  show_oldest_turn(*on);
}

void StatusObserver::allowance_changed(const DeviceInfo& device, const Allowance& allowance) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  DeviceStatus& status = file_.process().devices[on->index];
  status.budget = allowance.budget;
  status.share = allowance.share;
  status.priority = static_cast<std::int64_t>(allowance.priority);
  DeviceDetails& details = file_.process().details[on->index];
  details.own_budget = allowance.own_budget;
  details.takes_turns = allowance.takes_turns ? 1 : 0;
}

void StatusObserver::command_ended(const DeviceInfo& device, const std::string& name, const Statistics& statistics,
                                   const std::optional<Error>& /*error*/) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr || statistics.slices == 0) return;
  KernelTotals& totals = file_.kernel(index_of(*on, name));
  totals.group_latency = statistics.group_latency;
  totals.wave_groups = statistics.wave_groups;
  const std::string& reason = statistics.whole_reason;
  if (!reason.empty() && reason != fits_one_slice) totals.whole_reason.assign(reason);
}

// It does not call mend(), since that system call would slow every enqueue.
void StatusObserver::sent_directly(const DeviceInfo& device, const std::string& name, Duration expected) {
  const std::lock_guard lock(mutex_);
  Watched* on = watched(device);
  if (on == nullptr) return;
  KernelTotals& totals = file_.kernel(index_of(*on, name));
  ++totals.direct_launches;
  totals.occupancy.add_slice(expected, expected, std::max(file_.process().devices[on->index].budget, expected));
}

void StatusObserver::jumped(const DeviceInfo& device, const std::string& name, Duration time) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  KernelTotals& totals = file_.kernel(index_of(*on, name));
  totals.slices.add(time);
  totals.occupancy.add_slice(time, time, file_.process().devices[on->index].budget);
}

void StatusObserver::ran_long(const DeviceInfo& device, const std::string& name, Duration time, const Advice& advice) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  Occupancy& occupancy = file_.kernel(index_of(*on, name)).occupancy;
  if (time < occupancy.longest_slice) return;
  occupancy.cause.assign(advice.cause);
  occupancy.remedy.assign(advice.remedy);
}

void StatusObserver::built(const DeviceInfo& device, Duration time) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  if (const Watched* on = watched(device)) file_.process().details[on->index].build_time += time;
}

void StatusObserver::mark_observed(const DeviceInfo& device) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  if (const Watched* on = watched(device)) file_.process().details[on->index].is_observed = 1;
}

std::vector<std::string> StatusObserver::unmatched_names(const Options& options) {
  KernelMentions mentions = kernels_named_in(options);
  for (const auto& given : named_by_run_) mentions.erase(given);
  if (mentions.empty()) return {};
  std::set<std::string> launched;
  for (const KernelTotals& kernel : copy().kernels) launched.insert(kernel.name.text());
  return unmatched_kernel_names(mentions, launched);
}

StatusCopy StatusObserver::copy() {
  const std::lock_guard lock(mutex_);
  file_.mend();
  return file_.copy();
}

}  // namespace clslice
