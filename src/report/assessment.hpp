// The verdict with which the summary opens: whether clslice helped, or, under --observe, whether it is needed.
#pragma once

#include <string>

#include "arbiter/status.hpp"

namespace clslice {

struct Assessment {
  enum class Finding { nothing_recorded, not_needed, needed, helped, partly_helped, did_not_help };

  struct Culprit {
    std::string name;
    std::string program;
    std::string device;
    Occupancy occupancy;
  };

  Occupancy all;
  Culprit worst;  ///< The kernel with the most time in slices longer than a frame, or else with the longest slice.
  Duration build_time{};
  bool is_observed = false;  ///< Nothing was sliced, on purpose.
  bool is_complete = true;   ///< If not, the figures leave out some process.

  void add(const Culprit& kernel);

  Finding finding() const;

  /// One sentence.
  std::string headline() const;

  // Of the worst kernel. Empty if there is nothing to explain, or nothing to be done.
  std::string cause() const;
  std::string remedy() const;

  /// All of it, in lines for a terminal.
  std::string text() const;
};

/// As in the report.
const char* name_of(Assessment::Finding finding);

}  // namespace clslice
