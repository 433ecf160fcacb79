#include "capi/calls.hpp"

#include <pthread.h>

#include <array>

#include "layer/exit.hpp"
#include "layer/loading.hpp"
#include "layer/routes.hpp"

namespace clslice::capi {
namespace {

using LentTexts = std::array<std::string, static_cast<std::size_t>(Lent::count)>;

// Its address never changes, because C may evaluate clslice_last_error() before another argument's call that fails.
thread_local std::array<char, 2048> last_message{};

/// Not a thread_local object, which would be gone when an exit handler calls.
LentTexts& lent_texts() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    const auto destroy = [](void* texts) { delete static_cast<LentTexts*>(texts); };
    if (pthread_key_create(&made, destroy) != 0) throw std::bad_alloc();
    return made;
  }();
  if (void* texts = pthread_getspecific(key)) return *static_cast<LentTexts*>(texts);
  auto texts = std::make_unique<LentTexts>();
  if (pthread_setspecific(key, texts.get()) != 0) throw std::bad_alloc();
  return *texts.release();
}

[[noreturn]] void throw_no_layer() {
  const char* remedy = "call clslice_intercept() before the first OpenCL call, or start the program with clslice run";
  if (layer::is_layer_expected()) {
    remedy =
        "it was asked for, but no OpenCL call has loaded it. If the program has made one and has found a device, its "
        "libOpenCL loads no layers; start it with clslice run";
  }
  throw failure(CLSLICE_NO_LAYER, "this call needs clslice's layer, which is not in this process: {}", remedy);
}

}  // namespace

const char* lend(Lent purpose, std::string text) {
  return (lent_texts().at(static_cast<std::size_t>(purpose)) = std::move(text)).c_str();
}

clslice_status report(clslice_status status, const char* message) noexcept {
  last_message[std::string_view(message).copy(last_message.data(), last_message.size() - 1)] = '\0';
  return status;
}

void check_not_forked() {
  if (!layer::is_forked_child()) return;
  throw failure(CLSLICE_FORKED,
                "this process was forked after its parent had used OpenCL, and neither clslice's threads nor the "
                "driver's survive a fork. Call exec in the child, or fork before the first OpenCL call");
}

Runtime& required_runtime() {
  check_not_forked();
  if (!layer::is_installed()) throw_no_layer();
  layer::expect_job_control();
  // It has not started if a variable is bad, and trying again says which.
  if (layer::runtime() == nullptr) layer::configure({});
  return *layer::runtime();
}

Device& required_device(cl_device_id device) {
  return required_runtime().device(required(device, "the device", CL_INVALID_DEVICE));
}

}  // namespace clslice::capi

const char* clslice_last_error() { return clslice::capi::last_message.data(); }

const char* clslice_version() { return CLSLICE_VERSION; }
