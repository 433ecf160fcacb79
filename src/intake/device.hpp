#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "command/direct_watch.hpp"
#include "command/kernel.hpp"
#include "command/transfer_work.hpp"
#include "intake/gate_check.hpp"
#include "program/toolchain.hpp"
#include "scheduler/scheduler.hpp"

namespace clslice {

/// Owns all that clslice keeps for one device, across its contexts. None of those parts refers back to it. Thread-safe.
class Device {
 public:
  using GateTest = std::function<GateVerdict(const QueueInfo&)>;

  /// What the runtime lends to each of its devices.
  struct Services {
    Toolchain::Services toolchain;
    std::shared_ptr<Wakeup> wakeup;
    DirectWatch& watch;
    GateTest gate_test;
    Arbiter::Surroundings surroundings;
  };

  /// The options in `given` are from the API, flags and variables. The profile and the defaults supply the rest.
  Device(DeviceSetup given, Services services);

  const DeviceSetup setup;
  const DeviceSetup silent_setup;  ///< The same with no warnings or observers, for launches that are not the program's.
  Toolchain toolchain;
  Scheduler scheduler;
  DirectWatch& watch;
  std::atomic<bool> has_warned_of_verification{false};

  void reconfigure(const Options& given);

  /// The queues are released with the last of the context's kernels and queues, so that we keep no context alive.
  std::shared_ptr<SliceQueues> queues_in(cl_context context);

  TransferKind& transfers(cl_command_type type);

  /// Whether gates can be used. The first call tests them in the context of `sample`, which takes a few hundredths of
  /// a second, unless an earlier process has. So ask only when a gate is needed.
  bool has_gates(const QueueInfo& sample);

  /// Warns, once, if the budget in force is near the watchdog's limit.
  void check_budget();

 private:
  const DiskCache& cache_;
  const GateTest gate_test_;
  std::atomic<bool> has_warned_of_budget_{false};

  std::mutex gate_mutex_;  // Held while the test runs, so that it runs once.
  std::optional<bool> has_gates_;
  Time next_gate_test_{};

  std::mutex mutex_;  // A leaf, which guards the rest.
  std::map<cl_context, std::weak_ptr<SliceQueues>> queues_;
  std::map<cl_command_type, TransferKind> transfers_;
};

}  // namespace clslice
