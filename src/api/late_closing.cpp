#include "api/late_closing.hpp"

#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "core/forever.hpp"
#include "scheduler/process.hpp"

namespace clslice {
namespace {

struct LateClosings {
  const Process process;
  std::mutex mutex;  // A leaf.
  std::condition_variable ended;
  unsigned running = 0;
};

void wait_for_late_closings() {
  auto& closings = forever<LateClosings>();
  if (!closings.process.is_this_one()) return;
  std::unique_lock lock(closings.mutex);
  closings.ended.wait(lock, [&] { return closings.running == 0; });
}

}  // namespace

LateClosing::LateClosing() {
  auto& closings = forever<LateClosings>();
  // By now the driver has started, so this runs before the driver's own handlers.
  [[maybe_unused]] static const int registered = std::atexit(wait_for_late_closings);
  const std::lock_guard lock(closings.mutex);
  ++closings.running;
}

LateClosing::~LateClosing() {
  auto& closings = forever<LateClosings>();
  const std::lock_guard lock(closings.mutex);
  --closings.running;
  closings.ended.notify_all();
}

}  // namespace clslice
