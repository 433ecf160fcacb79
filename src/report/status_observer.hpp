#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

#include "arbiter/status_file.hpp"
#include "report/kernel_names.hpp"
#include "scheduler/observer.hpp"

namespace clslice {

/// Keeps a runtime's status file current. Thread-safe.
class StatusObserver final : public Observer {
 public:
  /// Its file is in the folder of the `clslice run` that the process is under, or else in the runtime folder.
  StatusObserver();
  ~StatusObserver() override { retire(); }

  void submitted(const DeviceInfo& device, const Submission& submission, Time now, Duration expected) override;
  void completed(const DeviceInfo& device, const Submission& submission, const Outcome& outcome) override;
  void allowance_changed(const DeviceInfo& device, const Allowance& allowance) override;
  void command_ended(const DeviceInfo& device, const std::string& name, const Statistics& statistics,
                     const std::optional<Error>& error) override;
  void jumped(const DeviceInfo& device, const std::string& name, Duration time) override;
  void ran_long(const DeviceInfo& device, const std::string& name, Duration time, const Advice& advice) override;
  void built(const DeviceInfo& device, Duration time) override;
  void sent_directly(const DeviceInfo& device, const std::string& name, Duration expected) override;
  bool needs_every_launch() const override { return is_watched_for_hangs_; }

  /// The device's launches are only measured.
  void mark_observed(const DeviceInfo& device);

  /// Warnings of the kernel names in `options` that match no launch so far. It leaves those that a `clslice run` gave
  /// to that run, which sees the launches of all its processes.
  std::vector<std::string> unmatched_names(const Options& options);

  StatusCopy copy();
  Controls controls() const { return file_.controls(); }

  /// Removes the file, unless a run is to collect it.
  void retire();

 private:
  struct Turn {
    TurnStatus status;
    bool may_compile;
  };

  struct Watched {
    cl_device_id id;
    std::size_t index;
    std::map<Count, Turn> outstanding{};  // By number, and so oldest first.
    std::unordered_map<std::string, std::size_t> kernels{};
  };

  /// Null for a device beyond those that the file has room for.
  Watched* watched(const DeviceInfo& device);
  std::size_t index_of(Watched& device, const std::string& name);
  void show_oldest_turn(const Watched& device);

  const std::filesystem::path run_folder_;
  const bool is_watched_for_hangs_;    // A kernel that has always been short may hang too, so none may go unseen.
  const KernelMentions named_by_run_;  // Read at the start, since at exit the table of options may be gone.

  std::mutex mutex_;  // A leaf. It guards the rest.
  StatusFile file_;
  std::deque<Watched> devices_;
};

}  // namespace clslice
