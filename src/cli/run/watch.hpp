#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace clslice::cli {

/// Follows the status files of one run's processes, and adds up those that end.
class Watch {
 public:
  /// A turn that is on a device.
  struct Running {
    std::filesystem::path file;
    pid_t pid = 0;  ///< 0 if it has none that we can signal.
    std::size_t device = 0;
    TurnStatus turn;

    /// How long it has been seen there. Time for which either of us was stopped does not count: the turn may have
    /// ended with nobody to record it.
    Duration age{};

    Duration earlier_time{};  ///< For how long its first group has run in earlier slices.
  };

  static constexpr Duration interval{50};

  /// If this run is inside another, `outer_folder` is that one's, and the files go on there once they are added up.
  Watch(std::filesystem::path folder, std::filesystem::path outer_folder)
      : folder_(std::move(folder)), outer_folder_(std::move(outer_folder)) {}

  /// To be called about every `interval`.
  void look(Time now);

  /// As of the last look.
  const std::vector<Running>& running() const { return running_; }
  std::vector<pid_t> live_processes() const;

  /// Names the kernel, the groups, the device and the process. Good until the next look, even if the process has ended.
  static std::string describe(const Running& running);

  /// Adds in the processes that are still alive, as they stand. Their files move up to the runtime folder, where
  /// `clslice top` goes on finding them.
  Report finish();

 private:
  struct Sighting {
    std::uint64_t turns_ended = UINT64_MAX;
    Duration age{};
  };
  struct Process {
    pid_t pid = 0;
    std::array<Sighting, ProcessStatus::most_devices> devices;
  };

  void follow(const std::filesystem::path& file, Process& process, Duration elapsed);
  void collect(const std::filesystem::path& file);
  static void add_unfinished_slices(StatusCopy& status, const Process& process);

  const std::filesystem::path folder_;
  const std::filesystem::path outer_folder_;
  Time last_look_{};
  std::map<std::filesystem::path, Process> live_;
  std::vector<Running> running_;
  Report report_;
};

}  // namespace clslice::cli
