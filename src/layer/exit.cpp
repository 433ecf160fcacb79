#include "layer/exit.hpp"

#include <unistd.h>

#include <cstdlib>

#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

// For a slice that the driver is still compiling. One that takes longer is left behind, as its launch would have been.
constexpr Duration longest_wait_at_exit{1000};

std::atomic<pid_t> watched_process{0};  // A forked child has none of our threads.
std::atomic<unsigned> waiting_calls{0};
std::atomic<bool> is_parked{false};

void unpark() {
  runtime()->hold_builds(false);
  runtime()->start();
}

}  // namespace

void watch_for_exit() {
  pid_t none = 0;
  if (watched_process == none && watched_process.compare_exchange_strong(none, getpid())) std::atexit(park_for_exit);
}

void park_for_exit() {
  if (watched_process != getpid() || waiting_calls != 0) return;
  runtime()->stop(longest_wait_at_exit);
  runtime()->hold_builds(true);
  is_parked = true;
  if (waiting_calls != 0) unpark();
}

Waiting::Waiting() {
  ++waiting_calls;
  if (is_parked && is_parked.exchange(false)) unpark();
}

Waiting::~Waiting() { --waiting_calls; }

}  // namespace clslice::layer
