#include "report/status_observer.hpp"

#include "arbiter/status_folder.hpp"
#include "engine/device.hpp"
#include "engine/sliced_launch.hpp"

namespace clslice {

StatusObserver::StatusObserver()
    : run_folder_(enclosing_run_folder()),
      is_watched_for_hangs_(is_run_watching_for_hangs()),
      file_(run_folder_.empty() ? prepare_runtime_folder() : run_folder_) {}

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

std::size_t StatusObserver::index_of(Watched& device, const Kernel& kernel) {
  if (const auto known = device.kernels.find(kernel.name); known != device.kernels.end()) return known->second;
  const std::size_t index = file_.add_kernel(kernel.name, device.index);
  if (device.kernels.size() < ProcessStatus::most_kernels) device.kernels.emplace(kernel.name, index);
  return index;
}

void StatusObserver::turn_began(const DeviceInfo& device, const Turn& turn, Time now, Duration expected) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  TurnStatus begun{TurnStatus::batch, turn.first_group, turn.slice.groups, turn.total_groups, now, expected};
  if (turn.kernel != nullptr) {
    const std::size_t index = index_of(*on, *turn.kernel);
    begun.kernel = index;
    KernelTotals& totals = file_.kernel(index);
    const bool is_sliced = turn.slice.groups < turn.total_groups || turn.loop_slice != 0;
    if (turn.first_group == 0 && turn.loop_slice <= 1) ++(is_sliced ? totals.sliced_launches : totals.whole_launches);
  }
  DeviceStatus& status = file_.process().devices[on->index];
  if (on->turns.empty()) status.turn = begun;
  on->turns.push_back(begun);
  ++status.turns_begun;
}

void StatusObserver::turn_ended(const DeviceInfo& device, const Turn& /*turn*/, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(device);
  if (on == nullptr) return;
  if (const std::uint64_t kernel = on->turns.front().kernel; kernel != TurnStatus::batch) {
    KernelTotals& totals = file_.kernel(static_cast<std::size_t>(kernel));
    totals.slices.add(outcome.time);
    if (outcome.status < CL_COMPLETE) ++totals.failed_slices;
  }
  DeviceStatus& status = file_.process().devices[on->index];
  ++status.turns_ended;
  status.busy_time += outcome.time;
  status.last_turn_time = outcome.time;
  on->turns.pop_front();
  if (!on->turns.empty()) {
    on->turns.front().since = std::max(on->turns.front().since, outcome.end);
    status.turn = on->turns.front();
  }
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
}

void StatusObserver::job_ended(const Kernel& kernel, const Statistics& statistics) {
  const std::lock_guard lock(mutex_);
  file_.mend();
  Watched* on = watched(kernel.device.info);
  if (on == nullptr || statistics.slices == 0) return;
  KernelTotals& totals = file_.kernel(index_of(*on, kernel));
  totals.group_latency = statistics.group_latency;
  totals.wave_groups = statistics.wave_groups;
  const std::string& reason = statistics.whole_reason;
  if (!reason.empty() && reason != fits_one_slice) totals.whole_reason.assign(reason);
}

// It does not mend the file, since a system call would add to every enqueue.
void StatusObserver::launched_directly(const Kernel& kernel, Duration /*expected*/) {
  const std::lock_guard lock(mutex_);
  if (Watched* on = watched(kernel.device.info)) ++file_.kernel(index_of(*on, kernel)).direct_launches;
}

StatusCopy StatusObserver::copy() {
  const std::lock_guard lock(mutex_);
  file_.mend();
  return file_.copy();
}

}  // namespace clslice
