// Who goes first, and when the device is kept free. See docs/reference/scheduling.md.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "clslice/duration.hpp"
#include "clslice/export.hpp"

namespace clslice {

/// Chooses which job gets the next slice. Jobs that a policy ranks equally get equal device time.
enum class Policy {
  fair,               ///< Equal device time for each queue. Priorities and deadlines are ignored.
  priority,           ///< The highest priority first, with an occasional turn for the rest.
  strict_priority,    ///< The same, and the rest may starve.
  earliest_deadline,  ///< The earliest deadline first. Jobs with no deadline are ranked as under `priority`.
};

/// The priority of a whole process, relative to the user's other processes on the device. See
/// docs/reference/processes.md.
enum class Priority { low = -1, normal, high };

/// How the policy ranks a job. The jobs in front of it in its queue inherit its urgency.
struct Urgency {
  int priority = 0;                    ///< Higher goes first.
  std::optional<Duration> deadline{};  ///< Counted from the call of submit.
};

struct TaskSpec {
  Duration period{};
  std::optional<Duration> deadline{};  ///< From each release. At most the period, which is the default.
  int priority = 1;
  std::optional<Duration> cost{};  ///< Device time per release, for the admission test until it has been measured.
};

struct TaskStatistics {
  std::uint64_t completions = 0;
  std::uint64_t misses = 0;  ///< Releases that ended late, or were skipped because the one before had not ended.
  Duration mean_response{};  ///< From a release to the end of its last job.
  Duration longest_response{};
  Duration cost{};  ///< The most device time that a recent release took.
};

struct Admission {
  bool is_admitted = false;
  double utilisation = 0;  ///< Of tasks and reservations, overheads included.
  std::string reason;      ///< Why it is not admitted.
};

class TaskState;
class ReservationState;

/// Made by Dispatcher::every. Its members are thread-safe.
class CLSLICE_API Task {
 public:
  Task(Task&&) noexcept = default;
  Task& operator=(Task&&) = delete;

  /// Stops the periodic calls, and waits for a callback that is running. Jobs that were already submitted continue.
  ~Task();

  TaskStatistics statistics() const;

 private:
  friend class Dispatcher;
  explicit Task(std::shared_ptr<TaskState> state) : state_(std::move(state)) {}

  std::shared_ptr<TaskState> state_;
};

/// Made by Dispatcher::reserve, and in force until it is destroyed. Its members are thread-safe, and do not block.
class CLSLICE_API Reservation {
 public:
  Reservation(Reservation&&) noexcept = default;
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation();

  /// Call it as each frame's work for the device starts. The next frame is expected one period later.
  void begin_frame() const;

  /// Optional: gives back what is left of this frame's time.
  void end_frame() const;

 private:
  friend class Dispatcher;
  explicit Reservation(std::shared_ptr<ReservationState> state) : state_(std::move(state)) {}

  std::shared_ptr<ReservationState> state_;
};

}  // namespace clslice
