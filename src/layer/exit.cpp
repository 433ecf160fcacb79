#include "layer/exit.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "layer/layer.hpp"
#include "scheduler/process.hpp"

namespace clslice::layer {
namespace {

// The longest wait for a slice that the driver is still compiling, and for commands that a callback may be waiting for.
// Anything that takes longer is abandoned, as it would have been without clslice.
constexpr Duration longest_wait_at_exit{1000};

// An exit that is still going on after this long is taken to be waiting for a callback.
constexpr Duration usual_exit{500};

std::atomic<pid_t> watched_process{0};  // A forked child has none of our threads.
std::atomic<unsigned> waiting_calls{0};
std::atomic<bool> may_wait_unseen{false};
std::atomic<bool> is_parked{false};

void unpark() {
  if (!is_parked || !is_parked.exchange(false)) return;
  runtime()->hold_helpers(false);
  runtime()->start();
}

void let_commands_end() {
  const Time deadline = std::chrono::steady_clock::now() + longest_wait_at_exit;
  while (QueueHold::any_is_held() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void unpark_later() {
  GuestThread("clslice-exit", [] {
    std::this_thread::sleep_for(usual_exit);
    unpark();
  }).detach();
}

}  // namespace

// A driver registers exit handlers until it has compiled and run its first few kernels, and the newest handler runs
// first. So ours is registered again several times.
void watch_for_exit(Moment moment) {
  constexpr std::array<unsigned, 4> times_to_register{1, 2, 16, 256};
  static std::array<std::atomic<unsigned>, 2> counts{};
  std::atomic<unsigned>& count = counts.at(static_cast<std::size_t>(moment));
  if (count >= times_to_register.back()) return;
  if (!std::binary_search(times_to_register.begin(), times_to_register.end(), ++count)) return;
  forever<Process>();
  pid_t none = 0;
  watched_process.compare_exchange_strong(none, getpid());
  std::atexit(park_for_exit);
}

void expect_unseen_waits() { may_wait_unseen = true; }

void park_for_exit() {
  if (watched_process != getpid() || waiting_calls != 0 || is_parked) return;
  if (may_wait_unseen && !runtime()->is_stepping()) let_commands_end();
  runtime()->stop(longest_wait_at_exit);
  runtime()->hold_helpers(true);
  is_parked = true;
  if (waiting_calls != 0) unpark();
  if (may_wait_unseen && QueueHold::any_is_held()) quietly(unpark_later);
}

bool is_parked_for_exit() { return is_parked; }

bool is_forked_child() { return watched_process != 0 && !forever<Process>().is_this_one(); }

bool must_leave_alone() {
  static std::atomic<bool> has_warned{false};
  if (!is_forked_child()) return false;
  if (!has_warned.exchange(true)) warn("nothing is sliced in a child that was forked after its parent had used OpenCL");
  return true;
}

Waiting::Waiting() {
  ++waiting_calls;
  unpark();
}

Waiting::~Waiting() { --waiting_calls; }

void sleep_on(QueueHold& hold) {
  const Waiting waiting;
  hold.wait();
}

}  // namespace clslice::layer
