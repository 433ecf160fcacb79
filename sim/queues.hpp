#pragma once

#include <memory>
#include <vector>

#include "sim/job_slot.hpp"
#include "sim/objects.hpp"

namespace clslice::sim {

/// An enqueue of a kernel that has ended.
struct KernelRun {
  std::string name;
  Count groups = 0;
  Time start;
  Time end;
  cl_int status = CL_COMPLETE;

  Duration time() const { return end - start; }
};

/// Takes commands from their queues to the job slot. Nothing moves before a flush, and the kernels of one flush that
/// are ready together become one atom.
class Queues {
 public:
  Queues(Agenda& agenda, const Hardware& hardware, JobSlot& slot);

  void enqueue(const std::shared_ptr<Queue>& queue, const std::shared_ptr<Event>& command, bool is_barrier);
  void flush(Queue& queue);
  void flush_all();

  void set_user_event(Event& event, cl_int status);

  /// Calls back, a little later, when `event` has ended.
  void on_end(Event& event, std::function<void()> callback);

  /// Makes the enqueue with this index, counted from 0, fail with `status` half-way through its groups.
  void fail_kernel(std::size_t index, cl_int status) { faults_[index] = status; }

  const std::vector<KernelRun>& log() const { return log_; }

  /// If false, there is no log and groups do not count their runs, so the driver's own memory does not grow.
  bool keeps_records = true;

 private:
  using Commands = std::vector<std::shared_ptr<Event>>;

  void advance();
  bool advance(Queue& queue);
  void send(Queue& queue, Commands batch);
  Task make_task(const std::shared_ptr<const Dispatch>& dispatch, bool is_faulty);
  void report(Event& command, cl_int status);
  void end(Event& event, cl_int status);

  Agenda& agenda_;
  const Hardware& hardware_;
  JobSlot& slot_;
  JobSlot::Client& client_;
  Noise noise_;
  std::vector<std::shared_ptr<Queue>> holding_;  // The queues that hold commands, which outlive their release.
  unsigned flushes_ = 0;
  std::size_t kernels_sent_ = 0;
  std::map<std::size_t, cl_int> faults_;
  std::vector<KernelRun> log_;
};

}  // namespace clslice::sim
