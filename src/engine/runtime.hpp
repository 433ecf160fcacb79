#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/device.hpp"
#include "engine/sliced_launch.hpp"
#include "engine/threads.hpp"

namespace clslice {

/// The engines of all devices, with the threads that drive them. The API and the layer each sit on one.
class Runtime {
 public:
  /// What its owner may replace, as a simulation in virtual time does.
  struct Environment {
    bool has_threads =
        true;  ///< If not, the owner calls step() or schedule(), and builds happen where they are asked for.
    bool is_real_time = true;  ///< If not, only the owner's step() moves anything, and nothing may wait.
    std::function<Profile(const DeviceInfo&)> choose_profile = clslice::choose_profile;
    Toolchain::SelfTest self_test = run_self_test;
    Observers observers{};
    std::function<Controls()> controls{};  ///< Thread-safe.
  };

  /// Takes what `options` leaves unset from the CLSLICE_* variables. Throws Error if either is bad.
  Runtime(const Options& options, Environment environment);

  ~Runtime() { close(); }

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // These are thread-safe, and throw Error.

  Device& device(cl_device_id id);

  /// Overrides the budget, the share and the policy with those that are set in `changes`.
  void reconfigure(const Options& changes);

  /// Holds the launch's place in `queue` and hands it to the engine.
  std::shared_ptr<JobState> submit(const QueueInfo& queue, Launch launch, const Geometry& geometry, EventList wait_list,
                                   const Claim& claim = {});

  /// As given at the start, with what the variables added.
  Options options();

  const DiskCache& cache() const { return cache_; }

  /// Gives no more turns until start(). With threads, waits up to `timeout` for those in flight, and says if they
  /// ended.
  bool stop(Duration timeout);
  void start();

  /// While held, no build starts. Holding waits for the one in progress.
  void hold_builds(bool is_held) { build_thread_.set_held(is_held); }

  /// In real time, waits for the jobs, and cancels those that are paused.
  void close();

  /// After close(): whether it gave up on a slice that does not return. Releasing what that slice uses may block.
  bool is_abandoned();

  /// Steps every engine. For one thread at a time.
  Time step(Time now);

  /// Steps, by the real clock, until nothing more can be done at once. Returns when to call again. Thread-safe.
  /// Throws Error inside a step.
  Time schedule();

  /// Whether it has no threads, and yet runs in real time.
  bool is_threadless() const { return !environment_.has_threads && environment_.is_real_time; }

  /// Whether this thread may wait for a job to end without being what the job waits for.
  bool may_wait() const { return stepping_thread_ != std::this_thread::get_id() && mode_ != Engine::Mode::stopped; }

 private:
  std::vector<Device*> devices();
  std::shared_ptr<std::mutex> order_mutex(cl_command_queue queue);
  void set_mode(Engine::Mode mode);
  void dispatch();

  Environment environment_;
  const std::shared_ptr<Wakeup> wakeup_ = std::make_shared<Wakeup>();
  std::atomic<Engine::Mode> mode_{Engine::Mode::running};

  std::mutex step_mutex_;  // Held by schedule(), and so around every callback.
  std::atomic<std::thread::id> stepping_thread_{};

  std::mutex quiet_mutex_;  // A leaf. Changes of the mode are made under it too.
  std::condition_variable became_quiet_;
  bool is_quiet_ = false;  // Stopped, with nothing in flight.

  std::mutex mutex_;  // Guards the options, the list of devices and the start of the dispatch thread.
  Options options_;
  const std::optional<Profile> named_profile_;
  const DiskCache cache_;
  std::list<Device> devices_;
  std::thread dispatch_thread_;

  // Held from a launch's marker to its arrival at the engine, so that both see the launches of a queue in one order.
  // One for each queue that is being submitted to, since a driver can block in there. The map is under `mutex_`.
  std::map<cl_command_queue, std::weak_ptr<std::mutex>> order_mutexes_;

  BuildThread build_thread_;  // Last, since its tasks use the devices.
};

}  // namespace clslice
