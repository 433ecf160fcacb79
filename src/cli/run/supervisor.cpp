#include "cli/run/supervisor.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>

#include "cli/output.hpp"
#include "core/text.hpp"

namespace clslice::cli {
namespace {

// After Ctrl-C, a slice counts as stuck once it has run for this long, and for this many times its prediction.
constexpr Duration least_stuck_time{500};
constexpr double least_stuck_overrun = 4;

// kbase gives a dying process's jobs a second before it resets the GPU.
constexpr Duration time_to_end{2000};
constexpr Duration time_to_end_on_demand{200};

Time current_time() { return std::chrono::steady_clock::now(); }

bool is_same_turn(const Watch::Running& a, const Watch::Running& b) {
  return a.file == b.file && a.device == b.device && a.turn.since == b.turn.since;
}

bool holds_turn(const std::vector<Watch::Running>& turns, const Watch::Running& wanted) {
  return std::any_of(turns.begin(), turns.end(), [&](const auto& turn) { return is_same_turn(turn, wanted); });
}

}  // namespace

Ending Supervisor::wait(bool waits_for_all) {
  for (;;) {
    // What was stuck is named before the next look, which forgets a process that Ctrl-C has just ended.
    const int signal = child_.relay_signal(Watch::interval);
    if (signal == SIGINT && interrupt(current_time())) return abandon();
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT) waits_for_all = false;
    if (const auto status = child_.wait_status(); status && !(waits_for_all && has_left_some_running())) {
      if (!WIFSIGNALED(*status)) return {WEXITSTATUS(*status)};
      // The terminal's signal can end the program before we have taken ours.
      if (WTERMSIG(*status) == SIGINT) interrupt(current_time());
      return {0, WTERMSIG(*status)};
    }

    watch_.look(current_time());
    name_stuck_slices();
    for (const Watch::Running& running : watch_.running()) {
      if (hang_timeout_ && running.earlier_time + running.age > *hang_timeout_) return end_hung(running);
    }
  }
}

// A search reads all of /proc, so there is none while those that were last found remain.
bool Supervisor::has_left_some_running() {
  if (std::none_of(left_running_.begin(), left_running_.end(), still_exists)) left_running_ = child_.left_running();
  return !left_running_.empty();
}

bool Supervisor::interrupt(Time now) {
  if (is_still_stuck()) return true;
  interrupted_ = now;
  name_stuck_slices();
  return false;
}

void Supervisor::name_stuck_slices() {
  for (const Watch::Running& running : watch_.running()) {
    const bool is_stuck = running.age > std::max(least_stuck_time, running.turn.expected * least_stuck_overrun);
    if (!is_stuck || !interrupted_ || running.turn.since > *interrupted_ || holds_turn(named_, running)) continue;
    named_.push_back(running);
    print_warning(
        fmt::format("a slice has not returned for {}: {}. Only the driver can stop it. If the program does "
                    "not end, press Ctrl-C again to kill it and get the prompt back",
                    to_text(running.age), Watch::describe(running)));
  }
}

// A dying process lets go of its status file before it waits for the driver.
bool Supervisor::is_still_stuck() const {
  return std::any_of(named_.begin(), named_.end(), [&](const Watch::Running& named) {
    return holds_turn(watch_.running(), named) || (!status_owner(named.file) && still_exists(named.pid));
  });
}

Ending Supervisor::end_hung(const Watch::Running& hung) {
  print_error(fmt::format("a work-group has not ended within {}: {}. Ending the program", to_text(*hang_timeout_),
                          Watch::describe(hung)));
  if (!end_all(SIGTERM, time_to_end)) {
    print_warning("the program did not end when asked, so it is being killed");
    if (!end_all(SIGKILL, time_to_end)) say_that_it_remains();
  }
  return {exit_hung};
}

Ending Supervisor::abandon() {
  for (const Watch::Running& named : named_) {
    if (!status_owner(named.file) && still_exists(named.pid)) targets_.push_back(named.pid);
  }
  if (!end_all(SIGKILL, time_to_end_on_demand)) say_that_it_remains();
  return {0, SIGINT};
}

bool Supervisor::end_all(int signal, Duration patience) {
  // Only a process that holds its status file now is signalled, so an id that has been reused is not.
  watch_.look(current_time());
  const bool has_child = !child_.wait_status();
  if (has_child) kill(child_.pid(), signal);
  for (const pid_t pid : watch_.live_processes()) {
    if (!has_child || pid != child_.pid()) kill(pid, signal);
    targets_.push_back(pid);
  }
  for (const Time end = current_time() + patience;;) {
    if (child_.wait_status() && std::none_of(targets_.begin(), targets_.end(), still_exists)) return true;
    if (current_time() > end || child_.relay_signal(Watch::interval) == SIGINT) return false;
  }
}

void Supervisor::say_that_it_remains() const {
  const auto remaining = std::find_if(targets_.begin(), targets_.end(), still_exists);
  print_warning(
      fmt::format("process {} has been killed but has not ended: it is waiting inside the driver, and the "
                  "GPU may stay busy until the driver resets it",
                  remaining != targets_.end() ? *remaining : child_.pid()));
}

}  // namespace clslice::cli
