// The C API: where the layer's warnings go.

#include <pthread.h>

#include <deque>

#include "capi/calls.hpp"

namespace clslice::capi {
namespace {

constexpr std::size_t most_kept_warnings = 256;

struct WarningSink {
  // A forked child warns too, so it must not inherit the lock from a thread that it does not have, nor the parent's
  // kept warnings.
  WarningSink() {
    pthread_atfork([] { forever<WarningSink>().mutex.lock(); }, [] { forever<WarningSink>().mutex.unlock(); },
                   [] {
                     auto& sink = forever<WarningSink>();
                     sink.kept.clear();
                     sink.dropped = 0;
                     sink.mutex.unlock();
                   });
  }

  std::mutex mutex;  // A leaf.
  clslice_warning_callback callback = nullptr;
  void* user_data = nullptr;
  bool keeps = false;
  std::deque<std::string> kept;
  std::size_t dropped = 0;
};

bool take_warning(const std::string& text) {
  auto& sink = forever<WarningSink>();
  std::unique_lock lock(sink.mutex);
  if (sink.keeps) {
    sink.kept.size() < most_kept_warnings ? sink.kept.push_back(text) : void(++sink.dropped);
    return true;
  }
  const clslice_warning_callback callback = sink.callback;
  void* const user_data = sink.user_data;
  lock.unlock();
  if (callback != nullptr) callback(text.c_str(), user_data);
  return callback != nullptr;
}

clslice_status direct_warnings(clslice_warning_callback callback, void* user_data, bool keeps) {
  return guarded([&] {
    auto& sink = forever<WarningSink>();
    const std::lock_guard lock(sink.mutex);
    sink.callback = callback;
    sink.user_data = user_data;
    sink.keeps = keeps;
    layer::divert_warnings(take_warning);
  });
}

}  // namespace

extern "C" {

CLSLICE_C_API clslice_status clslice_set_warning_callback(clslice_warning_callback callback, void* user_data) {
  return direct_warnings(callback, user_data, false);
}

CLSLICE_C_API clslice_status clslice_keep_warnings() { return direct_warnings(nullptr, nullptr, true); }

CLSLICE_C_API const char* clslice_next_warning() {
  const char* text = nullptr;
  guarded([&] {
    auto& sink = forever<WarningSink>();
    const std::lock_guard lock(sink.mutex);
    if (!sink.kept.empty()) {
      text = lend(Lent::warning, sink.kept.front());
      sink.kept.pop_front();
    } else if (sink.dropped != 0) {
      text = lend(Lent::warning, fmt::format("{} more warnings were dropped", std::exchange(sink.dropped, 0)));
    }
  });
  return text;
}
}

}  // namespace clslice::capi
