#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "core/forever.hpp"
#include "platform/guest_thread.hpp"
#include "scheduler/device_setup.hpp"
#include "scheduler/process.hpp"

namespace clslice::layer {

/// Times commands that the program has given to the driver itself, and reports each to its device's observers as one
/// whole slice. It only queries their events, and so never flushes a queue or waits for one. Thread-safe.
class CommandTimer {
 public:
  struct Timed {
    const DeviceSetup* device;
    cl_command_queue queue;  ///< Serves only as a key. Null if it is out of order.
    Submission::Kind kind;
    std::string name;
    EventHandle event;
    Time enqueued;
  };

  static CommandTimer& get() { return forever<CommandTimer>(); }

  /// False in a forked child, which must not call add().
  bool is_ours() const { return process_.is_this_one(); }

  void add(Timed command);

 private:
  /// Commands that run one after another.
  struct Line {
    std::deque<Timed> commands;
    Time waited_until{};  // The first of them started no sooner.
    Time last_poll{};
    Count number = 0;  // Of the first, once it has been reported as started.
  };

  void run();
  void stop();
  bool poll();
  void follow(Line& line);
  void report_start(Line& line, Time now);

  const Process process_;

  std::timed_mutex poll_mutex_;  // Held during a poll, and guards the next three. It is taken before the other.
  std::map<const void*, Line> lines_;
  Count started_ = 0;
  bool is_stopped_ = false;

  std::mutex mutex_;  // A leaf, which guards the rest.
  std::condition_variable arrived_;
  std::vector<Timed> arrivals_;
  Count added_ = 0;
  bool is_asleep_ = false;
  GuestThread thread_;
};

}  // namespace clslice::layer
