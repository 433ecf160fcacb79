#include "command/slice_failure.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "policy/watchdog.hpp"

namespace clslice {

std::optional<Error> slice_failure(const Outcome& outcome, const Profile& profile, WarningFilter& warnings) {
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
  warnings.warn_once(
      Warning::outlasts_watchdog,
      fmt::format("had a slice of {}, past {}. If the kernel log shows a time-out, its results are incomplete",
                  to_text(outcome.time), limit()));
  return std::nullopt;
}

}  // namespace clslice
