#include "layer/layer.hpp"

#include "arbiter/status_folder.hpp"
#include "core/option_table.hpp"
#include "layer/loading.hpp"
#include "layer/observing.hpp"
#include "layer/scope.hpp"
#include "platform/guest_output.hpp"
#include "platform/warning_log.hpp"

namespace clslice::layer {
namespace {

struct Shared {
  std::atomic<bool> was_offered{false};  // Both a loader and the stand-in may try to install the layer.
  std::atomic<bool> is_installed{false};
  std::atomic<Runtime*> runtime{nullptr};
  std::mutex mutex;  // Held while the runtime starts.
  bool has_failed = false;
  Options first_options;  // Set before the runtime is.
  Options preset;
  std::atomic<WarningTaker> take_warning{nullptr};
};

// Set while this thread holds Shared::mutex. The program's warning callback may call back in, so its warnings wait.
thread_local std::vector<std::string>* postponed_warnings = nullptr;

void print_warning(const std::string& text) {
  if (postponed_warnings != nullptr) return postponed_warnings->push_back(text);
  const WarningTaker take = forever<Shared>().take_warning;
  if (take != nullptr && take(text)) return;
  print_to_stderr("clslice: " + text + '\n');
  log_unless_seen(text);
}

/// Holds Shared::mutex, and afterwards gives the warnings that were raised under it.
class StartLock {
 public:
  StartLock() {
    forever<Shared>().mutex.lock();
    postponed_warnings = &warnings_;
  }
  ~StartLock() {
    postponed_warnings = nullptr;
    forever<Shared>().mutex.unlock();
    for (const std::string& text : warnings_) quietly([&] { print_warning(text); });
  }
  StartLock(const StartLock&) = delete;
  StartLock& operator=(const StartLock&) = delete;

 private:
  std::vector<std::string> warnings_;
};

void warn_of_bad_settings(const std::exception& error) noexcept {
  quietly([&] { print_warning(std::string(error.what()) + ". Nothing is sliced until that is corrected"); });
}

/// Decides which devices the layer slices on, and returns whether there are any.
bool is_wanted() {
  try {
    const std::optional<std::string> refusal = choose_scope();
    // Its summary would otherwise leave the user to wonder why nothing was launched.
    if (refusal && !enclosing_run_folder().empty()) print_warning(*refusal);
    return !refusal;
  } catch (const Error& error) {
    warn_of_bad_settings(error);
    return false;
  }
}

void start_runtime(Options options) {
  options = with_fallback(std::move(options), forever<Shared>().preset);
  if (!options.on_warning) options.on_warning = print_warning;
  auto started = std::make_unique<Runtime>(options, make_environment());
  forever<Shared>().first_options = started->options();
  forever<Shared>().runtime = started.release();
}

}  // namespace

const DriverTable* install(const DriverTable& next) {
  struct Tables {
    DriverTable next;
    DriverTable ours;
    Tables* older;  // Keeps them all in a leak checker's sight.
  };
  static Tables* tables = nullptr;
  tables = new Tables{next, next, tables};
  if (forever<Shared>().was_offered.exchange(true)) return &tables->next;

  note_layer_reached();
  withdraw_request();
  if (!is_wanted()) return &tables->next;
  forever<Shared>().is_installed = true;
  use_driver(&tables->next);
  if (hook_for_observing(tables->ours)) return &tables->ours;
  for (const auto part : {hook_extensions, hook_events, hook_kernels, hook_launches, hook_objects, hook_other_commands,
                          hook_programs, hook_queues, hook_transfers}) {
    part(tables->ours);
  }
  return &tables->ours;
}

bool is_installed() { return forever<Shared>().is_installed; }

void configure(const Options& options) {
  insist_on_layer();
  auto& shared = forever<Shared>();
  if (const StartLock lock; shared.runtime == nullptr) return start_runtime(options);
  shared.runtime.load()->reconfigure(options);
}

bool try_preset(const Options& options) {
  auto& shared = forever<Shared>();
  const std::lock_guard lock(shared.mutex);
  if (shared.runtime == nullptr) shared.preset = options;
  return shared.runtime == nullptr;
}

void divert_warnings(WarningTaker take) { forever<Shared>().take_warning = take; }

Runtime* runtime() noexcept {
  auto& shared = forever<Shared>();
  if (Runtime* started = shared.runtime) return started;

  const StartLock lock;
  try {
    if (shared.runtime == nullptr && !shared.has_failed) start_runtime({});
  } catch (const std::exception& error) {
    shared.has_failed = true;
    warn_of_bad_settings(error);
  }
  return shared.runtime;
}

const Options& first_options() { return forever<Shared>().first_options; }

void warn(const std::string& text) noexcept {
  try {
    if (runtime() != nullptr) first_options().on_warning(text);
  } catch (...) {
    // There is no caller to report it to.
  }
}

}  // namespace clslice::layer
