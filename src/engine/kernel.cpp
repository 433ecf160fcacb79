#include "engine/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"
#include "engine/device.hpp"
#include "policy/watchdog.hpp"

namespace clslice {
namespace {

template <class T>
T query_group(cl_kernel kernel, const Device& device, cl_kernel_work_group_info which) {
  return query<T>(driver().clGetKernelWorkGroupInfo, kernel, device.info.id, which);
}

std::optional<Triple> query_required_size(cl_kernel kernel, const Device& device) {
  const auto size = query_group<std::array<std::size_t, 3>>(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  return size[0] == 0 ? std::nullopt : std::optional(Triple{size[0], size[1], size[2]});
}

bool is_listed(const std::optional<std::vector<std::string>>& names, const std::string& name) {
  return names && std::any_of(names->begin(), names->end(),
                              [&](const std::string& listed) { return listed == name || listed == "*"; });
}

bool allows_any_order(const Options& options, const Program& program, const std::string& name) {
  if (is_listed(options.ascending, name) || is_listed(options.offset_safe, name)) return false;
  return is_listed(options.any_order, name) || !program.may_wait_across_groups();
}

}  // namespace

Kernel::Kernel(Device& owner, std::shared_ptr<Program> its_program, cl_kernel sample)
    : device(owner),
      program(std::move(its_program)),
      queue(owner.queue_in(query<cl_context>(driver().clGetKernelInfo, sample, CL_KERNEL_CONTEXT))),
      name(query_text(driver().clGetKernelInfo, sample, CL_KERNEL_FUNCTION_NAME)),
      argument_count(query<cl_uint>(driver().clGetKernelInfo, sample, CL_KERNEL_NUM_ARGS)),
      most_group_items(query_group<std::size_t>(sample, owner, CL_KERNEL_WORK_GROUP_SIZE)),
      preferred_multiple(
          std::max<Count>(query_group<std::size_t>(sample, owner, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1)),
      required_local_size(query_required_size(sample, owner)),
      takes_any_order(allows_any_order(owner.options, *program, name)) {}

std::shared_ptr<Slicer> Kernel::slicer_for(const Geometry& launch) const {
  if (is_listed(device.options.exempt, name)) return no_slicer("the exempt option names it");
  return program->slicer_for(launch, is_listed(device.options.offset_safe, name));
}

CostModel Kernel::recall(const Signature& launch) const {
  const std::lock_guard lock(mutex_);
  const CostModel* known = costs_.recall(launch);
  return known != nullptr ? *known : CostModel(device.info.compute_units, device.profile.most_groups_per_unit);
}

void Kernel::remember(const Signature& launch, const CostModel& model) {
  const std::lock_guard lock(mutex_);
  costs_.remember(launch, model);
}

Thinning::Trial Kernel::begin_trial(const Signature& launch, Duration target) {
  const std::lock_guard lock(mutex_);
  Thinning* known = costs_.thinning_for(launch);
  return known != nullptr ? known->begin(launch.groups(), target) : Thinning{}.begin(launch.groups(), target);
}

void Kernel::fail_trial(const Signature& launch) {
  const std::lock_guard lock(mutex_);
  if (Thinning* known = costs_.thinning_for(launch)) known->fail();
}

void Kernel::end_trial(const Signature& launch, const Thinning::Trial& trial) {
  const std::lock_guard lock(mutex_);
  if (Thinning* known = costs_.thinning_for(launch)) known->end(trial);
}

std::optional<LoopModel> Kernel::recall_loop(const Signature& launch) const {
  const std::lock_guard lock(mutex_);
  return last_loop_ && launch.lies_in(last_loop_->first, last_loop_->first) ? std::optional(last_loop_->second)
                                                                            : std::nullopt;
}

void Kernel::remember_loop(const Signature& launch, const LoopModel& model) {
  const std::lock_guard lock(mutex_);
  last_loop_.emplace(launch, model);
}

std::optional<Duration> Kernel::cost_as_one_slice(const Signature& launch, const Terms& terms, Time now) {
  const std::lock_guard lock(mutex_);
  const CostModel* known = launch.groups() <= terms.max_groups ? costs_.recall(launch) : nullptr;
  if (known == nullptr || known->plan(launch.groups(), terms.limits).groups < launch.groups()) return std::nullopt;

  // The cost may depend on the data, and nothing else times a launch that goes straight to the driver.
  constexpr Duration trust{500};
  const bool is_due = trusted_until_ && now > *trusted_until_;
  if (is_due || !trusted_until_) trusted_until_ = now + trust;
  return is_due ? std::nullopt : std::optional(known->predict(launch.groups()));
}

bool Kernel::is_first_run(const Slicer* slicer, const Triple& local_size) {
  const std::lock_guard lock(mutex_);
  return forms_run_.emplace(slicer, local_size).second;
}

std::optional<Error> Kernel::judge(const Outcome& outcome) {
  const Profile& profile = device.profile;
  const WatchdogVerdict verdict =
      watchdog_verdict(outcome.stamps ? outcome.stamps->running_time() : outcome.watched_time, profile.watchdog);
  const auto limit = [&] { return fmt::format("the driver's watchdog limit of {}", to_text(*profile.watchdog)); };
  const char* remedy = "Give each work-group less work, or raise the limit";

  if (outcome.status < CL_COMPLETE) {
    const std::string cause = verdict == WatchdogVerdict::at_limit ? fmt::format(", at {}. {}", limit(), remedy) : "";
    return failure(outcome.status, "a slice failed with {} after {}{}", status_name(outcome.status),
                   to_text(outcome.time), cause);
  }
  if (verdict == WatchdogVerdict::under_limit || !profile.watchdog_is_silent) return std::nullopt;
  if (verdict == WatchdogVerdict::at_limit) {
    return failure(CL_OUT_OF_RESOURCES,
                   "a slice ended after {}, at {}, so it was probably killed although the driver reported success. {}. "
                   "If the kernel log shows no time-out, set watchdog_is_silent = false in the profile",
                   to_text(outcome.time), limit(), remedy);
  }
  warn_once(Warning::outlasts_watchdog,
            fmt::format("had a slice of {}, past {}. If the kernel log shows a time-out, its results are incomplete",
                        to_text(outcome.time), limit()));
  return std::nullopt;
}

void Kernel::warn_once(Warning kind, const std::string& text) {
  std::unique_lock lock(mutex_);
  if (!warnings_given_.insert(kind).second) return;
  lock.unlock();
  device.warn(fmt::format("kernel '{}' {}", name, text));
}

}  // namespace clslice
