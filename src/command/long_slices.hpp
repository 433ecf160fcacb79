// What the user is told of a slice that broke the budget: the warning, and the advice in the summary.
#pragma once

#include "command/kernel.hpp"
#include "command/work.hpp"

namespace clslice {

struct EndedSlice {
  const PlannedSlice& plan;
  const Outcome& outcome;
  const SliceResult& result;
  bool is_timed;  ///< As in Work::collect.
};

/// If the slice broke the budget, gives the observers the advice, and warns where that is certain and matters.
void tell_if_long(const DeviceSetup& device, const Request::Subject& subject, const Work& work, const EndedSlice& slice,
                  Duration budget);

// What Work::advise returns. `is_least` is as there.

/// For work that no option makes smaller. `least` names its smallest slice, as in "one wave of its tasks".
Advice advice_without_option(const char* least, bool is_least);

/// For a launch that is cut between its groups. Its slice had `groups`, and took `budgets` times the budget.
Advice advice_on_groups(Kernel& kernel, Count groups, Count wave_groups, double budgets, bool is_least);

/// For a launch that `obstacle` keeps whole.
Advice advice_on_whole(const Kernel& kernel, const std::string& obstacle);

/// For a suspended launch. Its slice had `iterations`, and took `budgets` times the budget.
Advice advice_on_loop(Count iterations, double budgets, bool is_least);

/// Tells the observers and the user of a launch that went straight to the driver, and jumped.
void tell_of_direct_jump(Kernel& kernel, Duration time, Duration expected, Duration budget);

}  // namespace clslice
