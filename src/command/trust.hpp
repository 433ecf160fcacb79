#pragma once

#include <optional>

#include "core/time.hpp"

namespace clslice {

/// Decides how long a measured cost is trusted. A cost may depend on the data, and nothing times a command that goes
/// straight to the driver. So now and then, a command that is known to be short is held and timed again.
class Trust {
 public:
  /// False once in each period.
  bool holds_at(Time now) {
    constexpr Duration period{500};
    const bool is_due = until_ && now > *until_;
    if (is_due || !until_) until_ = now + period;
    return !is_due;
  }

  void end() { until_ = Time::min(); }

 private:
  std::optional<Time> until_;
};

}  // namespace clslice
