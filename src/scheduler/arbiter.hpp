#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "arbiter/controls.hpp"
#include "arbiter/participant.hpp"
#include "driver/device_info.hpp"
#include "scheduler/wakeup.hpp"

namespace clslice {

/// A scheduler's interface to other processes: it takes turns with them, and receives the commands of `clslice pause`,
/// `resume` and `set`. Thread-safe. Its lock is taken under the scheduler's and the Bypass's.
class Arbiter {
 public:
  struct Surroundings {
    bool is_shared = false;   ///< If not, every turn is ours, and no file is touched.
    bool has_threads = true;  ///< If not, nothing can wake the scheduler from outside, so it polls.
    std::function<Controls()> controls{};
  };

  Arbiter(const DeviceInfo& device, Surroundings surroundings, Duration poll, std::shared_ptr<Wakeup> wakeup,
          std::function<void(const std::string&)> warn);
  ~Arbiter();

  void configure(const Allowance& own);

  /// The configured options, overridden by `clslice set`, and with the smallest budget of all active processes.
  Allowance allowance() const;

  /// Whether short launches may go to the device at once, to keep it busy up to `until`.
  bool lets_by(Time now, Time until);

  // These are for the dispatch thread. Each step calls look() first, and ask() once.

  void look(Time now);
  Decision ask(Time now, Need need);
  Window next_frame(Time now) const;
  void turn_began(Time now);
  void turn_ended(Time now, Time end, Duration time);

 private:
  struct Table;

  void open();
  void refresh(Time now);
  void go_alone(const std::exception& cause);
  Allowance commanded() const;

  const Surroundings surroundings_;
  const Duration poll_;
  const std::shared_ptr<Wakeup> wakeup_;
  const std::function<void(const std::string&)> warn_;
  std::string path_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<Table> table_;
  std::string warning_;  // Kept until it can be given with no lock held.
  bool has_warned_of_full_table_ = false;
  bool is_away_ = false;
  Allowance own_;
  Controls controls_;
  Time controls_due_{};
  Time lets_by_until_{};
};

}  // namespace clslice
