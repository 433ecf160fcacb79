// The three ways in which one of the program's commands reaches the device. All of them preserve its order and its
// event.
#pragma once

#include <functional>

#include "intake/queue_record.hpp"

namespace clslice::layer {

/// Whether a call waits, and what its return then shows.
enum class Blocking {
  no,
  until_reusable,  ///< A write returns once its host memory is free, and may still be in the queue.
  until_done,
};

/// What every enqueue has, as the program made it.
struct Call {
  cl_command_queue queue;
  EventList wait_list{};
  cl_event* event = nullptr;
  Blocking blocking = Blocking::no;

  /// Makes the program's own call of the driver. Give it a std::cref, which needs no allocation.
  std::function<cl_int()> forward{};

  bool is_well_formed() const { return queue != nullptr && (wait_list.size == 0) == (wait_list.events == nullptr); }
};

/// Whether the commands of OpenCL's own calls in this queue are neither sliced nor paced.
bool is_left_to_driver(const QueueRecord& record);

/// The program may cancel its jobs. From now on, short commands close behind a job are held too, so that they can be.
void expect_job_control();

/// Passes the call to the driver unchanged. A blocking call first sleeps until the held commands that it depends on
/// have ended. It then neither spins in the driver, nor holds a lock there that they need.
cl_int pass_through(const Call& call) noexcept;

/// Passes a command whose `cost` is known to the driver, but paced. Returns nothing if it has to be held. Throws Error,
/// in which case nothing was enqueued.
std::optional<cl_int> send_if_short(const Call& call, QueueRecord& record, const std::string& name,
                                    std::optional<Duration> cost, Time now);

/// Gives the command to the scheduler, and holds its place. Throws Error, in which case the command will not run.
cl_int hold_in_place(const Call& call, cl_command_type type, QueueRecord& record, std::unique_ptr<Request> request,
                     const Geometry& geometry);

/// A call that blocks flushes its queue, and what it then sleeps on in the layer may depend on that.
void flush_before_sleep(const QueueRecord& record);

/// The status that a blocking call on the queue returns. Our gates always open with success, so a failed slice is
/// reported here.
cl_int after_blocking(QueueRecord& record, std::optional<Count> mark);

}  // namespace clslice::layer
