#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "intake/device.hpp"
#include "intake/program_queue.hpp"
#include "intake/task_thread.hpp"

namespace clslice {

/// The schedulers of all devices, with the threads that drive them. Each Dispatcher has one, and so does the layer.
class Runtime {
 public:
  /// What its owner may replace, as a simulation in virtual time does.
  struct Environment {
    /// If not, the owner calls step() or schedule(), and builds happen where they are asked for.
    bool has_threads = true;
    bool is_real_time = true;  ///< If not, only the owner's step() moves anything, and nothing may wait.
    std::function<Profile(const DeviceInfo&)> choose_profile = clslice::choose_profile;
    Toolchain::SelfTest self_test = run_self_test;
    Toolchain::Read read{};
    Device::GateTest gate_test = test_gates;
    Observers observers{};
    std::function<Controls()> controls{};  ///< Thread-safe.
  };

  /// Takes what `options` leaves unset from the CLSLICE_* variables, then from the program's rule. Throws Error if an
  /// option or a variable is bad.
  Runtime(const Options& options, Environment environment);

  ~Runtime();

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // These are thread-safe, and throw Error.

  Device& device(cl_device_id id);

  /// Overrides the budget, the share, the policy and `cascade` with those that are set in `changes`.
  void reconfigure(const Options& changes);

  /// The same, by a function that is called under a lock, and must leave them in range. One that it unsets comes from
  /// its variable, the program's rule or the profile again.
  void reconfigure(const std::function<void(Options&)>& change);

  bool cascades() const { return cascades_; }

  /// For a caller that does not see the queue's other commands. Callers that overlap get the same one, so that the
  /// driver and the scheduler see their commands in one order.
  std::shared_ptr<ProgramQueue> unwatched_queue(const QueueInfo& queue);

  /// As given at the start, with what the variables added.
  Options options();

  const DiskCache& cache() const { return cache_; }

  /// Gives no more turns until start(). With threads, waits up to `timeout` for what is on the devices, and says
  /// whether it ended.
  bool stop(Duration timeout);
  void start();

  /// While the helper threads are held, only the dispatch thread calls the driver. Holding them waits for a build in
  /// progress, and makes a read in progress fail.
  void hold_helpers(bool is_held);

  /// In real time, waits for the jobs, and cancels those that are paused.
  void close();

  /// After close(): whether it gave up on a slice that does not return. Releasing what that slice uses may block.
  bool is_abandoned();

  /// Steps every scheduler. For one thread at a time.
  Time step(Time now);

  /// Steps, by the real clock, until nothing more can be done at once. Returns when to call again. Thread-safe.
  /// Throws Error inside a step.
  Time schedule();

  /// Whether it has no threads, and yet runs in real time.
  bool is_threadless() const { return !environment_.has_threads && environment_.is_real_time; }

  /// Whether this thread is inside a step, as the callbacks are.
  bool is_stepping() const { return stepping_thread_ == std::this_thread::get_id(); }

  /// From inside a step with no threads: has schedule() run `task` last of all, so that it may destroy the runtime.
  void after_step(std::function<void()> task) { after_step_ = std::move(task); }

  /// Whether this thread may wait for a job to end without causing a deadlock.
  bool may_wait() const { return environment_.is_real_time && !is_stepping() && mode_ != Scheduler::Mode::stopped; }

 private:
  std::vector<Device*> devices();
  void set_mode(Scheduler::Mode mode);
  void dispatch();
  void run_build(cl_device_id id, const std::function<void()>& task);
  void wake_watch();
  void poll_watch(unsigned idle_polls);
  Time step_while_due();

  Environment environment_;
  const Options inherited_;
  const std::shared_ptr<Wakeup> wakeup_ = std::make_shared<Wakeup>();
  std::atomic<Scheduler::Mode> mode_{Scheduler::Mode::running};

  std::mutex step_mutex_;  // Held by schedule(), and so around every callback.
  std::atomic<std::thread::id> stepping_thread_{};
  std::function<void()> after_step_;

  std::mutex quiet_mutex_;  // A leaf. Changes of the mode are made under it too.
  std::condition_variable became_quiet_;
  bool is_quiet_ = false;  // Stopped, with nothing outstanding.

  std::mutex mutex_;  // Guards these, down to the queues.
  Options options_;
  std::atomic<bool> cascades_{options_.cascade.value_or(false)};  // Read without the lock.
  const std::optional<Profile> named_profile_;
  const DiskCache cache_;
  std::list<Device> devices_;
  GuestThread dispatch_thread_;
  std::map<cl_command_queue, std::weak_ptr<ProgramQueue>> unwatched_queues_;

  // Last, since they use the devices.
  DirectWatch watch_{[this] { wake_watch(); }};
  TaskThread build_thread_{"clslice-build"};
  TaskThread read_thread_{"clslice-read"};
  TaskThread watch_thread_{"clslice-watch"};
};

}  // namespace clslice
