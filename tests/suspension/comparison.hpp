#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace clslice::suspension {

struct Plan {
  std::uint64_t seed = 1;
  std::uint64_t count = 100;
  std::uint64_t fuels = 3;   ///< Suspended runs of each kernel. With none, only the generator is checked.
  std::uint64_t linked = 0;  ///< A fuel. Only programs of two units are then run, linked and through the layer.
  std::uint64_t print = 0;   ///< 1 for a digest of each plain result, 2 for the source as well.
};

enum class Outcome { suspended, not_suspended, driver_fault, mismatch, failure };

/// A seed's last report stands. One comes before each step that may crash or hang, and says what that would mean.
using Report = std::function<void(std::uint64_t seed, Outcome outcome, const std::string& reason)>;

/// Runs the plan on the first device. SIGALRM ends the process if a step takes too long.
void compare(const Plan& plan, const Report& report);

}  // namespace clslice::suspension
