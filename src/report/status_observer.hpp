#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "arbiter/status_file.hpp"
#include "engine/observer.hpp"

namespace clslice {

/// Keeps the process's status file current. Thread-safe.
class StatusObserver final : public Observer {
 public:
  /// A kernel that has always been short may hang too. With `is_watched_for_hangs`, none goes to the driver unseen.
  StatusObserver(const std::filesystem::path& folder, bool is_watched_for_hangs)
      : is_watched_for_hangs_(is_watched_for_hangs), file_(folder) {}

  void turn_began(const DeviceInfo& device, const Turn& turn, Time now, Duration expected) override;
  void turn_ended(const DeviceInfo& device, const Turn& turn, const Outcome& outcome) override;
  void job_ended(const Kernel& kernel, const Statistics& statistics) override;
  void launched_directly(const Kernel& kernel, Duration expected) override;
  bool needs_every_launch() const override { return is_watched_for_hangs_; }

  StatusCopy copy();
  void remove_file() { file_.remove(); }

 private:
  struct Watched {
    cl_device_id id;
    std::size_t index;
    std::deque<TurnStatus> turns{};
    std::unordered_map<std::string, std::size_t> kernels{};
  };

  /// Null for a device beyond those that the file has room for.
  Watched* watched(const DeviceInfo& device);
  std::size_t index_of(Watched& device, const Kernel& kernel);

  const bool is_watched_for_hangs_;

  std::mutex mutex_;  // A leaf. It guards the rest.
  StatusFile file_;
  std::deque<Watched> devices_;
};

}  // namespace clslice
