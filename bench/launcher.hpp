#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "bench/rig.hpp"
#include "clslice/dispatcher.hpp"

namespace clslice::bench {

/// Where a workload sends its launches, so that the same code runs whole and sliced.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// For workloads that enqueue for themselves. finish() covers their commands too.
  const cl::CommandQueue& queue() const { return queue_; }

  /// Asynchronous, but waits for the oldest launch when many are outstanding, which bounds memory.
  void launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
              const std::vector<Argument>& arguments);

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
  virtual Statistics wait_for_oldest() = 0;

  void retire_oldest();

  cl::CommandQueue queue_;
  std::uint64_t started_ = 0;
  std::uint64_t retired_ = 0;
  Statistics slices_;
};

/// What a program does without clslice: enqueueNDRangeKernel, and a blocking wait.
class WholeLauncher final : public Launcher {
 public:
  explicit WholeLauncher(const Rig& rig) : Launcher(rig.whole_queue) {}

 private:
  void start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
             const std::vector<Argument>& arguments) override;
  Statistics wait_for_oldest() override;

  std::deque<cl::Event> events_;
};

/// Has a dispatcher of its own, which therefore starts with no knowledge of any kernel's cost.
class SlicedLauncher final : public Launcher {
 public:
  SlicedLauncher(const Rig& rig, const Options& options) : Launcher(rig.sliced_queue), dispatcher_(options) {}
  ~SlicedLauncher() override;

 private:
  void start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
             const std::vector<Argument>& arguments) override;
  Statistics wait_for_oldest() override;

  Dispatcher dispatcher_;
  std::deque<Job> jobs_;
};

}  // namespace clslice::bench
