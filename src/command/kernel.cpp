#include "command/kernel.hpp"

#include <fmt/core.h>

#include "command/launch_shape.hpp"
#include "core/text.hpp"

namespace clslice {

const KernelTraits* Kernel::traits() {
  const ProgramFacts* facts = info.program->facts();
  if (facts == nullptr) return nullptr;
  std::call_once(has_traits_, [&] { traits_.emplace(info, *facts); });
  return &*traits_;
}

bool Kernel::wants_suspension(const LaunchShape& launch, const Constraints& constraints) {
  const KernelFacts* facts = traits()->facts;
  const bool is_insisted_on = info.suspend == Suspend::always;
  if (is_insisted_on && !traits()->may_suspend && !traits()->may_resume &&
      (facts == nullptr || facts->suspension.obstacle)) {
    warnings.warn_once(Warning::not_suspended, "is not suspended: " + why_not_suspended());
  }
  return traits()->may_suspend && launch.geometry.total_groups() != 0 &&
         (is_insisted_on || costs.wants_suspension(launch.groups, launch.longest, constraints));
}

void Kernel::warn_not_suspended(const std::string& reason) {
  twin_refusal_ = reason;
  if (info.suspend == Suspend::always) warnings.warn_once(Warning::not_suspended, "is not suspended: " + reason);
}

std::string Kernel::why_not_suspended() {
  const KernelFacts* facts = traits()->facts;
  if (facts == nullptr) return traits()->verdict.reason;
  if (info.suspend == Suspend::off) return "the suspend option is off";
  return suspension_obstacle(*facts);
}

bool Kernel::could_be_suspended() {
  return traits()->facts != nullptr && !traits()->facts->suspension.source.empty() && twin_refusal_.empty();
}

std::string Kernel::suspension_outlook() {
  if (traits()->may_suspend && twin_refusal_.empty()) return "Its next launches will be suspended.";
  return fmt::format("It is not suspended: {}.", twin_refusal_.empty() ? why_not_suspended() : twin_refusal_);
}

void Kernel::warn_of_jump(Duration time, Duration expected) {
  if (!costs.is_cautious_for_good()) return;
  const Verdict& verdict = traits()->verdict;
  const bool is_first = warnings.warn_once(
      Warning::jumps,
      fmt::format("took {} where {} was expected, and {}. From now on each of its launches starts with "
                  "short slices",
                  to_text(time), to_text(expected),
                  verdict.work == Verdict::Work::bounded ? "its work may depend on memory or on its offset"
                                                         : verdict.work_reason));
  if (is_first) warnings.note_quoted(time);
}

}  // namespace clslice
