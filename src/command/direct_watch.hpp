#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "command/kernel.hpp"
#include "command/queue_hold.hpp"

namespace clslice {

/// Times the direct launches that may jump, to notice one that does. The program's queue may not have profiling
/// enabled, so it polls their events, and notices only launches that last for several polling periods.
///
/// A query of an event can block on a lock that the program holds in the driver. So if there is a dispatch thread,
/// another thread must do the polling.
class DirectWatch {
 public:
  static constexpr Duration period{4};

  struct Launch {
    cl_command_queue queue;  ///< It is in order, and serves only as a key.
    EventHandle event;
    std::weak_ptr<Kernel> kernel;
    Duration expected;
    Duration budget;
    std::shared_ptr<QueueHold> behind;  ///< It cannot start before this is released. May be null.
  };

  /// `wake` asks for polls, until try_rest() next succeeds.
  explicit DirectWatch(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// Thread-safe.
  void add(Launch launch);

  // For one thread at a time.

  /// Returns whether any launch was there to look at.
  bool poll(Time now);
  bool try_rest();

 private:
  struct Line {
    std::deque<Launch> launches;
    std::optional<Duration> running;  // For how long the first has been seen on the device.
  };

  static void follow(Line& line, Duration elapsed);

  const std::function<void()> wake_;
  std::map<cl_command_queue, Line> lines_;
  Time last_poll_{};

  std::mutex mutex_;  // A leaf, which guards the rest.
  std::vector<Launch> arrivals_;
  bool is_awake_ = false;
};

}  // namespace clslice
