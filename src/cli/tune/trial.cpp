#include "cli/tune/trial.hpp"

#include <ctime>

#include "api/submitter.hpp"

namespace clslice::cli {

Count TrialRig::groups_for(Duration time) const {
  constexpr double most_items = 1U << 30U;
  const auto groups =
      static_cast<Count>(std::min(time / time_per_group, most_items / static_cast<double>(spinner.group_size)));
  return std::max(groups / wave_groups, Count{1}) * wave_groups;
}

void TrialRig::run(const Profile& profile, Duration launch_time, Duration length, Probe* probe, Result& result) const {
  Options options;
  options.share = 1;
  options.arbiter = false;
  options.max_groups = most_groups;
  options.exempt.emplace();
  options.suspend = SuspendRules{Suspend::off};
  options.cache = "off";
  if (self_test.offsets_work) options.offset_safe = {{"spin"}};  // That saves building a twin for each trial.
  Runtime::Environment environment;
  environment.choose_profile = [&](const DeviceInfo&) { return profile; };
  environment.self_test = [&](cl_context, cl_device_id, clslice::Route route) {
    return route == clslice::Route::prelude ? self_test.twins_work : self_test.offsets_work;
  };
  Runtime runtime(options, environment);
  Submitter submitter(runtime);

  using Clock = std::chrono::steady_clock;
  const auto launch = [&] {
    const Clock::time_point start = Clock::now();
    const auto job =
        submitter.submit(spinner.queue.get(), spinner.kernel.get(), {}, {groups_for(launch_time) * spinner.group_size},
                         {spinner.group_size}, {spinner.rounds, spinner.sink.get()}, {}, {});
    job->wait_until(std::nullopt);
    if (const auto error = job->error()) throw Error(*error);
    return Duration(Clock::now() - start);
  };
  launch();  // The engine learns the kernel's cost.

  std::optional<FrameLoop> frames;
  if (probe != nullptr) frames.emplace(*probe, result.waits);
  const std::clock_t cpu_before = std::clock();
  Duration spent{};
  while (spent < length) spent += result.launches.emplace_back(launch());
  result.wall_time += spent;
  result.cpu_time += Duration(1000.0 * static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC);
  if (frames) frames->stop();
  runtime.close();  // Before the submitter goes.
}

}  // namespace clslice::cli
