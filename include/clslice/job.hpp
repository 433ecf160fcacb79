#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "clslice/error.hpp"
#include "clslice/export.hpp"
#include "clslice/handles.hpp"
#include "clslice/statistics.hpp"

namespace clslice {

class JobState;

enum class JobStatus {
  queued,  ///< Waiting for earlier commands of its queue, its wait list, or the build of its twin.
  running,
  paused,
  completed,
  cancelled,
  failed,
};

enum class GroupStatus {
  not_run,
  finished,
  uncertain,  ///< Its slice is on the device now, or failed: it may have run in part.
};

struct CLSLICE_SECOND_LAYOUT Progress {
  std::uint64_t finished_groups = 0;
  std::uint64_t total_groups = 0;
  std::uint64_t iterations = 0;  ///< Of a suspended launch: how many the first unfinished work-group has run.

  /// An estimate of what the suspended groups have done so far, in groups, where the arguments bound their loops.
  double partial_groups = 0;

  double fraction() const {
    if (total_groups == 0) return 1.0;
    return (static_cast<double>(finished_groups) + partial_groups) / static_cast<double>(total_groups);
  }
};

/// A submitted launch or transfer. Copies refer to the same job, which keeps running if they are all destroyed. Every
/// member is thread-safe.
class CLSLICE_API Job {
 public:
  /// Blocks until the job has ended and its callbacks have run. Throws the job's Error if it failed.
  void wait() const;

  /// The same, but returns false if the job has not ended within `timeout`.
  bool wait_for(Duration timeout) const;

  /// Completes when the job ends, even if it failed, because some drivers abort on a failed user event. Use status() to
  /// learn the outcome.
  template <class Event = cl::Event>
  Event event() const {
    return Event(raw_event(), true);
  }

  /// The same event, valid while this Job exists. Retain it to keep it longer.
  cl_event raw_event() const;

  /// Calls `callback` once, on the dispatcher's thread, when the job ends. If the job has already ended, it is called
  /// at once, on this thread. It may submit and control jobs, but must not block or throw.
  void on_end(std::function<void(const Job&)> callback) const;

  /// These take effect at the next slice boundary. A paused job holds up the commands behind it in its queue.
  void pause() const;
  void resume() const;
  void cancel() const;

  /// The job fails once its slices have taken this long on the device, even if one of them never returns. Throws Error
  /// unless `limit` is above zero.
  void set_time_limit(Duration limit) const;

  JobStatus status() const;
  Progress progress() const;
  Statistics statistics() const;

  /// Set once the job has failed.
  std::optional<Error> error() const;

  /// Whether the work-group with these ids has run. Throws Error if the launch has no such group.
  GroupStatus group_status(std::size_t x, std::size_t y = 0, std::size_t z = 0) const;

 private:
  friend class Dispatcher;
  explicit Job(std::shared_ptr<JobState> state) : state_(std::move(state)) {}
  JobState& state() const;

  std::shared_ptr<JobState> state_;
};

}  // namespace clslice
