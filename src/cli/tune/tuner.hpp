#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/output.hpp"
#include "platform/profile_file.hpp"

namespace clslice::cli {

struct TuneGoal {
  std::uint64_t fps = 60;
  std::optional<Duration> budget;  ///< If set, it is not searched for.
  Duration time{20'000};
};

/// One measurement, for people and for scripts.
struct TuneFinding {
  std::string label;
  std::string text;
  Json figures;
};

struct Tuning {
  ProfileFile profile;
  std::set<std::string> measured_keys;
  bool is_spoiled = false;  ///< Other programs kept the processor busy.
};

/// What --time asks for. Throws Error.
Duration measuring_time(const std::optional<std::string>& flag);

/// Measures `device`, and corrects the values of `start` that do not fit it. Throws Error.
Tuning tune(const DeviceInfo& device, const ProfileFile& start, const TuneGoal& goal,
            const std::function<void(const TuneFinding&)>& report);

}  // namespace clslice::cli
