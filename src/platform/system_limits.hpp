// What the kernel's GPU drivers say of their own limits. `root` is "/", or a copy of another machine's tree.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clslice/duration.hpp"

namespace clslice {

struct SystemLimit {
  std::string driver;
  std::string name;
  std::optional<Duration> time;  ///< Empty if there is no limit, or it is not known.
  bool is_known = true;
  bool is_watchdog = false;  ///< Whether it is what ends a compute job that runs too long.
  std::string source;        ///< The file that was read, or what the figure rests on.
  std::string note;
};

/// Those whose watchdog can be read, and so that a profile's watchdog_from may name.
std::vector<std::string> drivers_with_readable_limits();

/// From sysfs, or as compiled in where a driver shows none. It never throws: what cannot be understood is a limit that
/// is not known.
std::vector<SystemLimit> read_limits(const std::string& driver, const std::filesystem::path& root);

/// The sysfs folder of a GPU that Arm's driver runs.
std::optional<std::filesystem::path> kbase_device(const std::filesystem::path& root);

/// The "compatible" strings of the board, most specific first. None on a machine with no device tree.
std::vector<std::string> read_device_tree(const std::filesystem::path& root);

}  // namespace clslice
