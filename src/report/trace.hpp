// A timeline in the Trace Event format, which Perfetto and chrome://tracing open.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "report/shared_file.hpp"
#include "scheduler/observer.hpp"

namespace clslice {

/// Makes the file a trace with no events. Throws Error.
void start_trace(SharedFile& file);

/// Adds this process's submissions to a trace that other processes may be adding to. The file is whole JSON after each
/// addition, so a process that is killed loses only its last few events. Thread-safe.
class TraceObserver final : public Observer {
 public:
  /// At the first failure to write, `warn` is told why, and tracing ends.
  TraceObserver(std::string file, std::function<void(const std::string&)> warn);

  void completed(const DeviceInfo& device, const Submission& submission, const Outcome& outcome) override;
  void command_ended(const DeviceInfo& /*device*/, const std::string& /*name*/, const Statistics& /*statistics*/,
                     const std::optional<Error>& /*error*/) override {
    flush();
  }
  void sent_directly(const DeviceInfo& device, const std::string& name, Duration expected) override;

  void flush();

 private:
  struct Track {
    std::size_t number;
    Time last_end{};
  };

  Track& track_of(const DeviceInfo& device);
  void write_if_due(Time now);
  void write_pending();

  const std::string file_;
  const std::function<void(const std::string&)> warn_;
  const int pid_;

  std::mutex mutex_;  // Guards the rest.
  std::map<cl_device_id, Track> tracks_;
  std::string pending_;  // Events, each after a comma.
  Time last_write_{};
  bool has_failed_ = false;
};

}  // namespace clslice
