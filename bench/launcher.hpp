#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "bench/rig.hpp"
#include "clslice/dispatcher.hpp"

namespace clslice::bench {

/// How launches reach clslice: through a Dispatcher, or as plain OpenCL calls under intercept().
enum class Route { library, layer };

constexpr const char* name_of(Route route) { return route == Route::library ? "library" : "layer"; }

/// Where a workload sends its launches, so that the same code runs whole and sliced.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// For workloads that enqueue for themselves. finish() covers their commands too.
  const cl::CommandQueue& queue() const { return queue_; }

  /// Asynchronous, but waits for the oldest launch when many are outstanding, which bounds memory.
  void launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
              const std::vector<Argument>& arguments);

  /// The same for a library that enqueues its own kernels, and returns the last one's event. Not on Route::library.
  using Call = std::function<cl::Event(const cl::CommandQueue&)>;
  void launch(const Call& call);

  /// Waits for everything. Returns the slices of the launches since the last call.
  Statistics finish();

  /// Called while waiting, with how many launches have run since the last finish(), fractions included.
  std::function<void(double)> on_progress;

 protected:
  explicit Launcher(cl::CommandQueue queue) : queue_(std::move(queue)) {}

  void report_progress(double part_of_oldest) const;

 private:
  virtual void start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                     const std::vector<Argument>& arguments) = 0;
  virtual void start_call(const Call& call) = 0;
  virtual Statistics wait_for_oldest() = 0;

  /// The slices that wait_for_oldest() could not report.
  virtual Statistics take_other_slices() { return {}; }

  void retire_oldest();

  cl::CommandQueue queue_;
  std::uint64_t started_ = 0;
  std::uint64_t retired_ = 0;
  Statistics slices_;
};

/// What a program does without clslice: enqueueNDRangeKernel, and a blocking wait.
class PlainLauncher : public Launcher {
 protected:
  using Launcher::Launcher;

  void start_call(const Call& call) override;

 private:
  void start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
             const std::vector<Argument>& arguments) override;
  Statistics wait_for_oldest() override;

  std::deque<cl::Event> events_;
};

class WholeLauncher final : public PlainLauncher {
 public:
  explicit WholeLauncher(const Rig& rig) : PlainLauncher(rig.whole_queue) {}
};

/// Has a dispatcher of its own, which therefore starts with no knowledge of any kernel's cost.
class SlicedLauncher final : public Launcher {
 public:
  SlicedLauncher(const Rig& rig, const Options& options) : Launcher(rig.sliced_queue), dispatcher_(options) {}
  ~SlicedLauncher() override;

  Dispatcher& dispatcher() { return dispatcher_; }

 private:
  void start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
             const std::vector<Argument>& arguments) override;
  void start_call(const Call& call) override;
  Statistics wait_for_oldest() override;

  Dispatcher dispatcher_;
  std::deque<Job> jobs_;
};

std::unique_ptr<Launcher> make_sliced_launcher(const Rig& rig, const Options& options, Route route);

}  // namespace clslice::bench
