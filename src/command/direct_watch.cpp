#include "command/direct_watch.hpp"

#include <algorithm>

#include "command/long_slices.hpp"

namespace clslice {

void DirectWatch::add(Launch launch) {
  std::unique_lock lock(mutex_);
  arrivals_.push_back(std::move(launch));
  if (std::exchange(is_awake_, true)) return;
  lock.unlock();
  wake_();
}

bool DirectWatch::try_rest() {
  const std::lock_guard lock(mutex_);
  is_awake_ = !arrivals_.empty() || !lines_.empty();
  return !is_awake_;
}

bool DirectWatch::poll(Time now) {
  std::unique_lock lock(mutex_);
  std::vector<Launch> arrivals = std::exchange(arrivals_, {});
  lock.unlock();
  for (Launch& launch : arrivals) lines_[launch.queue].launches.push_back(std::move(launch));

  // A far longer gap means that the process was stopped, and a CPU device with it.
  constexpr double most_periods = 10;
  const Duration elapsed = std::min<Duration>(now - std::exchange(last_poll_, now), most_periods * period);
  const bool has_launches = !lines_.empty();
  for (auto line = lines_.begin(); line != lines_.end();) {
    follow(line->second, elapsed);
    line = line->second.launches.empty() ? lines_.erase(line) : std::next(line);
  }
  return has_launches;
}

void DirectWatch::follow(Line& line, Duration elapsed) {
  for (; !line.launches.empty(); line.launches.pop_front(), line.running.reset()) {
    const Launch& launch = line.launches.front();
    if (launch.behind && !launch.behind->is_released()) return;
    const auto asked = std::chrono::steady_clock::now();
    const cl_int status = execution_status(launch.event.get());
    // ROCm answers only when a blocking read behind the launch has returned.
    const Duration answered_after = std::chrono::steady_clock::now() - asked;
    const bool has_ended = status <= CL_COMPLETE;
    const Duration time =
        std::max(line.running.value_or(Duration{}) + (line.running ? elapsed : Duration{}), answered_after);
    const bool is_jump = Caution::is_jump(time, launch.expected, launch.budget);
    if (has_ended && !is_jump) continue;

    const std::shared_ptr<Kernel> kernel = launch.kernel.lock();
    if (!kernel) continue;
    // NVIDIA never says that a command is running. A CPU device does, and may be compiling the kernel until then.
    const bool has_started = status == CL_RUNNING || (status == CL_SUBMITTED && kernel->info.is_on_gpu);
    if (!has_ended && !has_started) return;
    if (is_jump) kernel->costs.note_jump(time, status == CL_RUNNING);
    if (!has_ended) return void(line.running = time);
    tell_of_direct_jump(*kernel, time, launch.expected, launch.budget);
  }
}

}  // namespace clslice
