#include "command/long_slices.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "policy/overrun.hpp"

namespace clslice {
namespace {

constexpr const char* surprise_cause = "It cost more than was predicted, or other programs were using the device.";
constexpr const char* share_remedy = "No option makes it shorter, but --share 50% leaves the device idle in between.";

std::string least_cause(const char* least) { return fmt::format("Even {} takes longer than the budget.", least); }

/// How many of a slice's groups or iterations would have kept the budget.
Count fitting_part(Count count, double budgets) {
  return std::max<Count>(static_cast<Count>(static_cast<double>(count) / budgets), 1);
}

/// Empty if no option can make the kernel suspend.
std::string suspension_remedy(Kernel& kernel) {
  if (!kernel.could_be_suspended() || kernel.info.suspend == Suspend::always) return "";
  return fmt::format("Try --suspend {}=always, which ends slices inside its loops from the first launch on.",
                     kernel.info.name);
}

std::string long_slice_warning(const char* verb, Duration budget, Duration time, const Advice& advice) {
  return fmt::format("{} keep the budget of {}: a slice took {}. {} {}", verb, to_text(budget), to_text(time),
                     advice.cause, advice.remedy);
}

}  // namespace

void tell_if_long(const DeviceSetup& device, const Request::Subject& subject, const Work& work, const EndedSlice& slice,
                  Duration budget) {
  const Duration time = slice.outcome.time;
  if (!breaks_budget(time, budget)) return;
  if (!slice.is_timed || slice.outcome.was_stopped) {
    const char* cause = slice.outcome.was_stopped
                            ? "The process stood still during it, as under Ctrl-Z, and that time counts too."
                            : "The driver was probably compiling the kernel, and here that time counts too.";
    device.tell(&Observer::ran_long, subject.name, time, Advice{cause, "Measure again, with several launches."});
    return;
  }

  const bool is_least = slice.result.least_time && breaks_budget(*slice.result.least_time, budget);
  const Advice advice = work.advise(slice.plan, time, budget, is_least);
  device.tell(&Observer::ran_long, subject.name, time, advice);
  if (is_least || is_freeze(time, budget))
    subject.warnings.warn_of_time(time, long_slice_warning(is_least ? "cannot" : "did not", budget, time, advice));
}

Advice advice_without_option(const char* least, bool is_least) {
  return {is_least ? least_cause(least) : surprise_cause, share_remedy};
}

Advice advice_on_groups(Kernel& kernel, Count groups, Count wave_groups, double budgets, bool is_least) {
  Advice advice{is_least ? least_cause("one wave of its work-groups") : surprise_cause, suspension_remedy(kernel)};
  if (!is_least && groups <= wave_groups)
    advice.cause = "It was only one wave, so its work-groups are long, or other programs were using the device.";
  if (is_least) advice.cause += ' ' + kernel.suspension_outlook();
  if (!advice.remedy.empty()) return advice;

  if (!is_least && groups > wave_groups) {
    advice.remedy =
        fmt::format("If it recurs, try --max-groups {}, which caps the work-groups in every kernel's slices.",
                    std::max(fitting_part(groups, budgets), wave_groups));
  } else if (kernel.traits()->facts == nullptr && !kernel.info.program->compiler_absence().empty()) {
    advice.remedy =
        "Install clslice-compiler, or name it in CLSLICE_COMPILER, so that the kernel can be suspended. With the "
        "source, you can also mark its long loop as resumable.";
  } else {
    advice.remedy = std::string(share_remedy) + " With the source, you can mark its long loop as resumable.";
  }
  return advice;
}

Advice advice_on_whole(const Kernel& kernel, const std::string& obstacle) {
  Advice advice{fmt::format("It runs whole: {}.", obstacle), share_remedy};
  if (kernel.info.is_exempt) {
    advice.remedy = "Take it out of --exempt.";
  } else if (!kernel.info.program->origin().has_source() && !kernel.info.is_offset_safe) {
    advice.remedy = fmt::format(
        "If the program keeps a cache of kernels, delete that. Otherwise try --offset-safe {} --verify, and keep the "
        "first flag only if the results are the same.",
        kernel.info.name);
  }
  return advice;
}

Advice advice_on_loop(Count iterations, double budgets, bool is_least) {
  if (is_least || iterations <= 1) return advice_without_option("one iteration of its loop", is_least);
  return {surprise_cause,
          fmt::format("If it recurs, try --max-fuel {}, which caps the iterations in every kernel's slices.",
                      fitting_part(iterations, budgets))};
}

void tell_of_direct_jump(Kernel& kernel, Duration time, Duration expected, Duration budget) {
  Advice advice{"Its earlier launches were short, so this one went to the driver whole. " + std::string(surprise_cause),
                kernel.traits()->may_suspend && kernel.info.suspend != Suspend::always
                    ? fmt::format("Try --suspend {}=always, so that none does.", kernel.info.name)
                    : "None should be needed: its next launches start with short slices."};
  kernel.device.tell(&Observer::jumped, kernel.info.name, time);
  kernel.device.tell(&Observer::ran_long, kernel.info.name, time, advice);
  kernel.warn_of_jump(time, expected);
  if (is_freeze(time, budget)) kernel.warnings.warn_of_time(time, long_slice_warning("did not", budget, time, advice));
}

}  // namespace clslice
