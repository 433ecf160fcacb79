#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/submitter.hpp"
#include "intake/program_queue.hpp"
#include "sim/compositor.hpp"
#include "sim/driver.hpp"

namespace clslice::sim {

struct Setup {
  Hardware hardware;
  Profile profile;
  Options options;
};

/// A launch, and the buffer in which its groups count their runs.
struct Launched {
  Geometry range;
  std::shared_ptr<const Buffer> buffer;
  std::shared_ptr<JobState> job;  ///< Null if it went straight to the driver.

  /// How often the group with this id has run.
  unsigned runs_of(const Triple& group) const;

  /// Whether each group has run exactly once, and nothing else has.
  bool ran_once() const;

  bool has_ended() const;
};

/// A one-dimensional range of `count` work-groups.
Geometry groups(Count count);

/// A kernel whose groups all take `time`.
KernelCode uniform(Duration time);

/// A kernel that is one marked loop, whose work-items each keep 16 bytes.
KernelCode marked_loop(Duration iteration, const std::function<Count(const Group&)>& iterations);
KernelCode marked_loop(Duration iteration, Count iterations);

/// The same loop with no marks, which the compiler has rewritten. An iteration is one operation and one unit of fuel.
KernelCode unmarked(KernelCode loop);

/// A program that uses clslice, on a simulated driver: the real Runtime, with its thread replaced by the agenda. The
/// values that it returns hold handles of the driver, so they must not outlive it.
class Machine {
 public:
  explicit Machine(const Setup& setup = {});
  ~Machine() { close(); }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  Driver driver;
  std::vector<std::string> warnings;

  /// The facts that reading any program returns. A kernel that is not among them is sliced through the prelude.
  ProgramFacts facts;

  /// How often the engine's thread has woken.
  std::size_t wake_ups = 0;

  Time now() const { return driver.agenda.now(); }
  Duration age() const { return now() - made_; }
  const std::vector<KernelRun>& log() const { return driver.queues.log(); }
  Runtime& runtime() { return *runtime_; }
  Submitter& submitter() { return *submitter_; }
  cl_context context() const { return context_.get(); }

  /// The program's first queue, which is in order.
  cl_command_queue queue() const { return queues_.front().get(); }

  // These live until close().
  cl_command_queue add_queue(cl_command_queue_properties properties = 0);
  cl_kernel add_kernel(const std::string& name, KernelCode code);

  Compositor& add_compositor(Duration frame_time) {
    return compositor_.emplace(driver.agenda, driver.slot, frame_time);
  }

  /// Through clslice, on queue() unless another is given. A local size of zeros stands for none. Throws Error.
  Launched submit(cl_kernel kernel, const Geometry& range, const std::vector<Argument>& scalars = {},
                  cl_command_queue on = nullptr, const WaitList& wait_list = {}, const Rank& rank = {});

  /// Launches on queue() as the layer would. A short launch of known cost gets no job. Do not mix this with the other
  /// kinds of launch on one queue, since its ProgramQueue must see every command.
  Launched stream(cl_kernel kernel, const Geometry& range);

  /// Straight to the driver, on queue(), and not flushed.
  Launched enqueue(cl_kernel kernel, const Geometry& range, EventHandle* event = nullptr);

  void run_for(Duration time) { driver.agenda.run_for(time); }

  /// Lets time pass with the engine's thread stopped, as under Ctrl-Z.
  void suspend_for(Duration time);

  /// Runs until the job has ended. Throws if it does not.
  void wait(const Launched& launch);

  /// Submits and waits.
  Launched run(cl_kernel kernel, const Geometry& range, const std::vector<Argument>& scalars = {});

  /// clFinish on queue(). Throws if it hangs.
  void finish();

  /// Cancels the jobs, ends the runtime and releases the program's objects. What is still live then has leaked.
  void close();

 private:
  MemoryHandle make_buffer() const;
  void wake_at(Time due);
  void step();

  const Time made_ = now();
  Noise noise_;
  std::optional<Compositor> compositor_;
  ContextHandle context_;
  std::vector<QueueHandle> queues_;
  std::vector<KernelHandle> kernels_;
  std::optional<Runtime> runtime_;
  std::optional<Submitter> submitter_;
  std::optional<RecentPrograms> stream_programs_{std::in_place};
  std::optional<ProgramQueue> stream_;
  std::vector<std::weak_ptr<JobState>> jobs_;
  std::optional<Agenda::Ticket> next_step_;
  bool is_suspended_ = false;
};

}  // namespace clslice::sim
