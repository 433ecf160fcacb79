#include "command/kernel.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace clslice {

const KernelTraits* Kernel::traits() {
  const ProgramFacts* facts = info.program->facts();
  if (facts == nullptr) return nullptr;
  std::call_once(has_traits_, [&] { traits_.emplace(info, *facts); });
  return &*traits_;
}

void Kernel::warn_of_jump(Duration time, Duration expected) {
  if (!costs.is_cautious_for_good()) return;
  const Verdict& verdict = traits()->verdict;
  warnings.warn_once(
      Warning::jumps,
      fmt::format("took {} where {} was expected, and {}. From now on each of its launches starts with "
                  "short slices",
                  to_text(time), to_text(expected),
                  verdict.work == Verdict::Work::bounded ? "its work may depend on memory or on its offset"
                                                         : verdict.work_reason));
}

}  // namespace clslice
