// Analysis of logged slice times. They are on the steady clock, which all processes have in common.
#pragma once

#include <vector>

#include "clslice/duration.hpp"

namespace clslice::bench {

struct Interval {
  Duration start{};
  Duration end{};

  Duration length() const { return end - start; }
};

using SliceLog = std::vector<Interval>;

/// For how much of `window` at least `least` of the logs have a slice running.
Duration time_with(std::size_t least, const std::vector<SliceLog>& logs, Interval window);

inline Duration busy_time(const std::vector<SliceLog>& logs, Interval window) { return time_with(1, logs, window); }

}  // namespace clslice::bench
