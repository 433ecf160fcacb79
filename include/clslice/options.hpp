#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clslice/duration.hpp"
#include "clslice/export.hpp"
#include "clslice/schedule.hpp"
#include "clslice/statistics.hpp"

namespace clslice {

/// Whether a kernel is rewritten so that a slice can end inside its loops. See docs/reference/suspension.md.
enum class Suspend {
  automatic,  ///< In the launches whose work-groups are long, or may be.
  off,
  always,
};

struct SuspendRules {
  Suspend others = Suspend::automatic;  ///< For the kernels that are not named.
  std::map<std::string, Suspend> kernels{};
};

/// An option that is left unset here comes from its CLSLICE_* variable, else from the user's rule for this program,
/// else from the device's profile. See docs/reference/options.md.
struct CLSLICE_SECOND_LAYOUT Options {
  /// The longest that another user of the device should wait for us.
  std::optional<Duration> budget;

  /// The fraction of wall time for which the device is kept busy, from 0.001 to 1.
  std::optional<double> share;

  /// Who goes first among the jobs of this process. The default is Policy::priority.
  std::optional<Policy> policy;

  /// Who goes first among the user's processes on a device. The default is Priority::normal.
  std::optional<Priority> priority;

  /// Whether to take turns with those processes, as is the default.
  std::optional<bool> arbiter;

  /// A cap on the work-groups in one slice. It forces slicing of launches that fit the budget, for tests.
  std::optional<std::uint64_t> max_groups;

  /// Names of kernels that always run whole, such as those that need all their groups resident at once.
  std::optional<std::vector<std::string>> exempt;

  /// Names of kernels that use no work-item function except get_global_id, get_local_id, get_local_size and
  /// get_work_dim. They are sliced by global offset, which needs no source.
  std::optional<std::vector<std::string>> offset_safe;

  /// clslice may run a launch's work-groups out of order, so that every slice costs about the same, unless it seems
  /// that groups may wait for lower-numbered ones. These override that judgement: they name the kernels that need
  /// ascending order, and those that do not.
  std::optional<std::vector<std::string>> ascending;
  std::optional<std::vector<std::string>> any_order;

  /// The folder of the disk cache, or "off". The default is clslice in the user's cache folder.
  std::optional<std::string> cache;

  /// A profile's name, or a profile's file, to use for every device. The default is the one that fits each device.
  std::optional<std::string> profile;

  /// Whether intercepted programs see "+clslice" after the driver's version, as they do by default. Most programs key
  /// their own cache of binaries on that version, so they build from source once more, and can then be sliced.
  std::optional<bool> driver_suffix;

  /// Receives warnings, such as why a kernel runs whole or misses the budget. Called on any thread; it must not block.
  std::function<void(const std::string&)> on_warning;

  /// Called for every slice as it ends, on the dispatcher's thread. It must not block.
  std::function<void(const Slice&)> on_slice;

  /// Which kernels without marks are suspended. As text: "off", or "auto,search=always,tiny=off".
  std::optional<SuspendRules> suspend{};

  /// A cap on the loop iterations of a work-item in one slice of a suspended launch, for tests.
  std::optional<std::uint64_t> max_fuel{};

  /// Whether to run the first launches of each kernel both whole and sliced, on copies of their memory, and to report
  /// through on_warning whether the results agree.
  std::optional<bool> verify{};

  /// Whether a job that fails or is cancelled also stops the jobs that depend on it. By default they run.
  std::optional<bool> cascade{};

  /// Sets an option from text as a flag or variable gives it: set("budget", "4 ms"). Throws Error.
  CLSLICE_API void set(std::string_view name, std::string_view text);
};

}  // namespace clslice
