#include "layer/command_timer.hpp"

#include <cstdlib>
#include <thread>

#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

// Where the device has no clock, a command's time is known only to within this.
constexpr Duration timer_period{1};

// A query can block for as long as its command runs, and the program's exit must not wait for that.
constexpr std::chrono::milliseconds longest_last_poll{200};

/// Empty unless the device's clock gives a time that fits between the enqueue and now.
std::optional<DeviceTimes> credible_stamps(const CommandTimer::Timed& command, Time now) {
  if (command.device->profile.clock != Profile::Clock::device) return std::nullopt;
  const std::optional<DeviceTimes> stamps = device_times(command.event.get());
  return stamps && stamps->fits_in(now - command.enqueued) ? stamps : std::nullopt;
}

Submission as_submission(const CommandTimer::Timed& command, Count number) {
  Submission submission;
  submission.kind = command.kind;
  submission.name = command.name;
  submission.number = number;
  submission.is_first = submission.is_whole = true;
  return submission;
}

}  // namespace

void CommandTimer::add(Timed command) {
  const bool is_driver_threadsafe = !command.device->profile.flush_blocks;
  std::unique_lock lock(mutex_);
  arrivals_.push_back(std::move(command));
  // A driver adds exit handlers until it has run its first few kernels, and the newest run first.
  if (++added_ <= 2 || added_ == 16 || added_ == 256) std::atexit([] { get().stop(); });
  if (is_driver_threadsafe) {
    if (!thread_.joinable()) thread_ = GuestThread("clslice-timer", [this] { run(); });
    if (std::exchange(is_asleep_, false)) arrived_.notify_one();
  } else if (!thread_.joinable()) {
    lock.unlock();
    if (const std::unique_lock polling(poll_mutex_, std::try_to_lock); polling) poll();
  }
}

void CommandTimer::run() {
  for (;;) {
    std::this_thread::sleep_for(timer_period);
    std::unique_lock polling(poll_mutex_);
    if (is_stopped_) return;
    if (poll()) continue;
    polling.unlock();
    std::unique_lock lock(mutex_);
    is_asleep_ = arrivals_.empty();
    arrived_.wait(lock, [&] { return !is_asleep_; });
  }
}

// The driver is about to shut down.
void CommandTimer::stop() {
  if (!is_ours()) return;
  const std::unique_lock polling(poll_mutex_, std::chrono::system_clock::now() + longest_last_poll);
  if (!polling) return;
  poll();
  is_stopped_ = true;
}

// Returns whether any command is left.
bool CommandTimer::poll() {
  if (is_stopped_) return false;
  std::unique_lock lock(mutex_);
  std::vector<Timed> arrivals = std::exchange(arrivals_, {});
  lock.unlock();
  quietly([&] {
    for (Timed& command : arrivals) {
      const void* key = command.queue != nullptr ? static_cast<const void*>(command.queue) : command.event.get();
      lines_[key].commands.push_back(std::move(command));
    }
    for (auto line = lines_.begin(); line != lines_.end();) {
      follow(line->second);
      line = line->second.commands.empty() ? lines_.erase(line) : std::next(line);
    }
  });
  return !lines_.empty();
}

void CommandTimer::report_start(Line& line, Time now) {
  if (line.number != 0) return;
  const Timed& command = line.commands.front();
  line.number = ++started_;
  command.device->tell(&Observer::submitted, as_submission(command, line.number), now, Duration{});
}

void CommandTimer::follow(Line& line) {
  const Time asked = std::chrono::steady_clock::now();
  std::vector<Outcome> ended;
  cl_int status = CL_COMPLETE;
  // On rusticl a query waits while its command runs, so each answer has a time of its own.
  while (ended.size() < line.commands.size() &&
         (status = execution_status(line.commands[ended.size()].event.get())) <= CL_COMPLETE) {
    ended.push_back({status, std::chrono::steady_clock::now()});
  }

  for (std::size_t index = 0; index < ended.size(); ++index, line.commands.pop_front(), line.number = 0) {
    const Timed& command = line.commands.front();
    const Time start = std::max(line.waited_until, command.enqueued);
    Outcome& outcome = ended[index];
    outcome.time = outcome.end - start;
    outcome.stamps = credible_stamps(command, outcome.end);
    if (outcome.stamps) {
      outcome.time = outcome.stamps->running_time();
      outcome.end = std::min(command.enqueued + outcome.stamps->until_end(outcome.stamps->queued), outcome.end);
    } else if (start >= line.last_poll && outcome.end < asked + timer_period) {
      // It began and ended between two polls, so it shares that time with those that follow it.
      outcome.time /= static_cast<double>(ended.size() - index);
      outcome.end = start + outcome.time;
    }
    outcome.command_time = outcome.time;
    line.waited_until = outcome.end;
    report_start(line, start);
    command.device->tell(&Observer::completed, as_submission(command, line.number), outcome);
  }
  line.last_poll = asked;
  if (line.commands.empty()) return;

  // Some drivers say no more than that a command has been submitted.
  const bool has_started =
      status == CL_RUNNING || (status == CL_SUBMITTED && !line.commands.front().device->profile.reports_running);
  if (has_started) report_start(line, asked);
  if (!has_started) line.waited_until = std::max(line.waited_until, asked);
}

}  // namespace clslice::layer
