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
  explicit StatusObserver(const std::filesystem::path& folder) : file_(folder) {}

  void turn_began(const DeviceInfo& device, const Turn& turn, Time now, Duration expected) override;
  void turn_ended(const DeviceInfo& device, const Turn& turn, const Outcome& outcome) override;
  void job_ended(const Kernel& kernel, const Statistics& statistics) override;
  void launched_directly(const Kernel& kernel, Duration expected) override;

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

  std::mutex mutex_;  // A leaf. It guards the rest.
  StatusFile file_;
  std::deque<Watched> devices_;
};

}  // namespace clslice
