#include "cli/tune/tuner.hpp"

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <thread>

#include "cli/tune/choice.hpp"
#include "cli/tune/shared_writes.hpp"
#include "cli/tune/trial.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/gpu_family.hpp"
#include "platform/profile_catalog.hpp"
#include "probe/gles_probe.hpp"

namespace clslice::cli {
namespace {

using TunerClock = std::chrono::steady_clock;
using Change = std::vector<std::pair<std::string, Value>>;
using Candidates = std::vector<std::pair<std::string, Change>>;

constexpr Duration tuned_group_time{0.25};
constexpr Duration longest_wave_sample{4};
constexpr int rounds_of_trials = 3;

Duration quantile(std::vector<Duration> times, double fraction) {
  std::sort(times.begin(), times.end());
  return times[static_cast<std::size_t>(fraction * static_cast<double>(times.size() - 1))];
}

std::vector<Duration> timed(int count, const std::function<void()>& action) {
  std::vector<Duration> times;
  for (int i = 0; i < count; ++i) {
    const TunerClock::time_point start = TunerClock::now();
    action();
    times.emplace_back(TunerClock::now() - start);
  }
  return times;
}

Value duration_value(Duration time) { return fmt::format("{:.2g}ms", time.count()); }

/// Since boot. This process is left out, since a driver's thread may spin in it.
double others_cpu_seconds() {
  std::string label;
  double user = 0;
  double nice = 0;
  double system = 0;
  std::ifstream("/proc/stat") >> label >> user >> nice >> system;
  return (user + nice + system) / static_cast<double>(sysconf(_SC_CLK_TCK)) -
         static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

class Tuner {
 public:
  Tuner(const DeviceInfo& device, const ProfileFile& start, const TuneGoal& goal,
        std::function<void(const TuneFinding&)> report)
      : device_(device),
        is_gpu_((device.type & CL_DEVICE_TYPE_CPU) == 0),
        goal_(goal),
        report_(std::move(report)),
        watchdog_(with_system_watchdog(start, "/").watchdog),
        tuning_{start, {}} {}

  /// Each step uses what those before it found.
  Tuning run() {
    if (!rig_.self_test.twins_work && !rig_.self_test.offsets_work) {
      throw failure(0, "this driver fails the self-tests, so nothing can be sliced on it; see clslice doctor");
    }
    if (goal_.budget) apply({{"budget", fmt::format("{:g}ms", goal_.budget->count())}});
    measure_others("Load");
    start_probe();
    measure_launches();
    measure_clock();
    measure_waves();
    measure_overtaking();
    const bool may_overlap = check_shared_writes();
    compare_waiting();
    compare_leads();
    compare_overlap(may_overlap);
    if (!goal_.budget) choose_budget();
    measure_others("Recheck");
    return tuning_;
  }

 private:
  Duration budget() const { return tuning_.profile.options.budget.value_or(default_budget); }

  ProfileFile changed(const Change& change) const {
    ProfileFile profile = tuning_.profile;
    for (const auto& [key, value] : change) set_key(profile, key, value);
    return profile;
  }

  void apply(const Change& change) {
    tuning_.profile = changed(change);
    for (const auto& setting : change) tuning_.measured_keys.insert(setting.first);
  }

  void measure_others(const char* label) {
    constexpr std::chrono::duration<double> pause{0.25};
    const double before = others_cpu_seconds();
    std::this_thread::sleep_for(pause);
    const double cores = std::max(0.0, others_cpu_seconds() - before) / pause.count();
    const bool is_busy = cores > 0.25 * std::thread::hardware_concurrency();
    tuning_.is_spoiled = tuning_.is_spoiled || is_busy;
    report_({label,
             fmt::format("other programs use {:.0f}% of a core{}", 100 * cores,
                         is_busy ? ", which spoils the figures" : ""),
             {{"cpu_percent", 100 * cores}, {"is_busy", is_busy}}});
  }

  void start_probe() {
    try {
      frames_.emplace(gpu_family(is_gpu_, device_.vendor + ' ' + device_.name));
      frame_time_ = quantile(timed(9, [&] { frames_->draw_frame(); }), 0.5);
      report_({"Probe",
               fmt::format("{}; a frame takes {}", frames_->description(), to_text(frame_time_)),
               {{"description", frames_->description()}, {"frame_ms", frame_time_.count()}}});
    } catch (const Error& error) {
      frames_.reset();
      report_({"Probe", fmt::format("no real frames: {}", error.what()), {{"error", error.what()}}});
    }
  }

  void measure_launches() {
    constexpr Duration nap{1};
    const Duration launch = quantile(timed(101, [&] { spinner_.time(1, 0); }), 0.5);
    const Duration lateness = quantile(timed(51, [&] { std::this_thread::sleep_for(nap); }), 0.9) - nap;
    least_lead_ = std::max(launch + lateness, Duration(0.1));

    // A driver may make one job of a stream, so it too is kept short.
    const double kernels = std::floor(std::clamp(longest_wave_sample / launch, 2.0, 200.0));
    const Duration in_stream =
        quantile(timed(15, [&] { spinner_.run_stream(static_cast<Count>(kernels)); }), 0.5) / kernels;
    apply({{"launch_cost", duration_value(std::clamp(in_stream, Duration(0.001), Duration(10)))}});
    report_({"Launch",
             fmt::format("an empty kernel takes {}, or {} in a stream; the host wakes up to {} late", to_text(launch),
                         to_text(in_stream), to_text(lateness)),
             {{"launch_ms", launch.count()}, {"in_stream_ms", in_stream.count()}, {"wake_up_ms", lateness.count()}}});
  }

  void measure_clock() {
    const ClockVerdict verdict = test_clock(spinner_);
    // A profile may avoid a clock that works, because reading it is expensive.
    if (!verdict.is_sane) apply({{"clock", std::string("host")}});
    tuning_.measured_keys.insert("clock");
    report_({"Clock", verdict.finding, {{"is_sane", verdict.is_sane}}});
  }

  /// Doubles the number of groups until the time rises. Only a launch that was short is ever doubled.
  void measure_waves() {
    const auto time_of = [&](Count groups) {
      const auto times = timed(7, [&] { wait_for(spinner_.start(groups, spinner_.rounds * 4), gentle_poll); });
      return std::max(quantile(times, 0) - spinner_.empty_launch, Duration(0.001));
    };
    const Duration one_group = time_of(1);
    Count groups = 1;
    Duration time = one_group;
    const Duration long_enough = std::min(longest_wave_sample, longest_safe_launch(watchdog_) / 2);
    while (time < long_enough && groups < (Count{1} << 20U)) {
      groups = groups < device_.compute_units ? std::min(2 * groups, device_.compute_units) : 2 * groups;
      time = time_of(groups);
      if (time < one_group * 1.5) rig_.wave_groups = groups;
    }
    rig_.time_per_group = time / 4 / static_cast<double>(groups);

    // Other kernels may fit more groups than this one, so the bound is only ever raised.
    const Count per_unit = std::min<Count>(rig_.wave_groups / device_.compute_units, 4096);
    if (per_unit > tuning_.profile.most_groups_per_unit)
      apply({{"most_groups_per_unit", static_cast<std::int64_t>(per_unit)}});
    report_({"Waves",
             fmt::format("work-groups at once: {} of {} items, on {} compute units", rig_.wave_groups,
                         spinner_.group_size, device_.compute_units),
             {{"wave_groups", rig_.wave_groups}, {"group_size", spinner_.group_size}}});
  }

  /// How often `other` work, begun behind a running slice and a queued one, ends before the queued one does.
  int count_overtakes(int tries, const std::function<void()>& other) const {
    const Duration slice = std::min(std::max(Duration(8), 3 * frame_time_), longest_safe_launch(watchdog_) / 2);
    int overtakes = 0;
    for (int i = 0; i < tries; ++i) {
      const EventHandle running = spinner_.start(rig_.groups_for(slice), spinner_.rounds);
      const EventHandle queued = spinner_.start(rig_.groups_for(slice), spinner_.rounds);
      std::this_thread::sleep_for(slice / 4);
      const TunerClock::time_point start = TunerClock::now();
      other();
      const TunerClock::time_point other_end = TunerClock::now();
      wait_for(queued, gentle_poll);
      // Work that ran only beside the queued slice's last wave has effectively waited for that slice.
      if (TunerClock::now() - other_end > (other_end - start) / 4 + slice / 8) ++overtakes;
    }
    return overtakes;
  }

  void measure_overtaking() {
    constexpr int tries = 20;
    const int by_kernel = count_overtakes(tries, [&] { kernels_.draw_frame(); });
    const int by_frame = frames_ ? count_overtakes(tries, [&] { frames_->draw_frame(); }) : tries;
    apply({{"queued_slices_yield", std::min(by_kernel, by_frame) >= tries * 4 / 5}});
    report_(
        {"Queueing",
         fmt::format("another queue's kernel overtook a queued slice in {} of {} tries{}", by_kernel, tries,
                     frames_ ? fmt::format(", and a frame in {}", by_frame) : ""),
         {{"tries", tries}, {"kernel_overtakes", by_kernel}, {"frame_overtakes", frames_ ? Json(by_frame) : Json()}}});
  }

  /// Returns whether overlap is safe here. If it is not, it is turned off, whatever the profile had.
  bool check_shared_writes() {
    const Duration longest = std::min(4 * longest_wave_sample, longest_safe_launch(watchdog_));
    const SharedWrites writes = test_shared_writes(spinner_, rig_.wave_groups, longest);
    if (!writes.allows_overlap()) apply({{"overlap", false}});
    const std::string exact =
        fmt::format("exact when two queues wrote one buffer, in {} pairs of launches, of which {} ran together",
                    writes.pairs, writes.concurrent_pairs);
    report_({"Writes",
             writes.has_lost_writes    ? "some were lost when two queues wrote one buffer"
             : writes.allows_overlap() ? exact
                                       : exact + ", which is too few to tell",
             {{"pairs", writes.pairs},
              {"concurrent_pairs", writes.concurrent_pairs},
              {"has_lost_writes", writes.has_lost_writes},
              {"allows_overlap", writes.allows_overlap()}}});
    return writes.allows_overlap();
  }

  /// Applies the first of the `candidates` that is about as fast as any. They take turns, so that drift favours none.
  void compare(const std::string& label, const Candidates& candidates, Probe* probe = nullptr) {
    const Duration launch_time = std::min(10 * budget(), longest_safe_launch(watchdog_));
    // The probe's period is out of step with the slices, so that it meets every part of one.
    std::vector results(candidates.size(), TrialRig::Result(budget() * 2.3));
    for (int round = 0; round < rounds_of_trials; ++round) {
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        rig_.run(changed(candidates[i].second), launch_time, goal_.time / 55, probe, results[i]);
      }
    }

    std::vector<Score> scores;
    TuneFinding finding{label, "", Json::object()};
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const TrialRig::Result& result = results[i];
      const auto [launch, cpu, wait] = scores.emplace_back(Score{
          quantile(result.launches, 0.5), 100 * (result.cpu_time / result.wall_time), result.waits.percentile(95)});
      finding.text += fmt::format("\n{:12}{:18}{:8.2f} ms a launch, {:3.0f}% of a core{}", "", candidates[i].first,
                                  launch.count(), cpu, probe != nullptr ? "; others wait " + to_text(wait) : "");
      finding.figures["tried"].push_back(
          {{"setting", candidates[i].first}, {"launch_ms", launch.count()}, {"cpu_percent", cpu}});
      if (probe != nullptr) finding.figures["tried"].back()["wait_p95_ms"] = wait.count();
    }
    // On a CPU, the kernels are the load.
    const auto& [name, change] = candidates[first_good_enough(scores, budget(), is_gpu_)];
    apply(change);
    finding.text.insert(0, name);
    finding.figures["chosen"] = name;
    report_(finding);
  }

  /// Kernels less even than ours gain more from overlap, so a tie leaves the profile as it is.
  void compare_overlap(bool may_overlap) {
    if (!may_overlap) {
      return report_({"Overlap",
                      "one queue, since two were not shown to give exact results",
                      {{"tried", Json::array()}, {"chosen", "one queue"}}});
    }
    Candidates ways{{"one queue", {{"overlap", false}}}, {"two queues", {{"overlap", true}}}};
    if (tuning_.profile.overlap) std::swap(ways[0], ways[1]);
    compare("Overlap", ways, &kernels_);
  }

  /// The less that the host has to do, the better.
  void compare_waiting() {
    Candidates ways{{"callbacks", {{"waiting", std::string("callback")}, {"poll", duration_value(Duration(2))}}}};
    for (const Duration poll : {Duration(0.5), Duration(0.2), Duration(0.05)}) {
      ways.push_back(
          {"polling at " + to_text(poll), {{"waiting", std::string("poll")}, {"poll", duration_value(poll)}}});
    }
    compare("Waiting", ways);
  }

  /// A longer lead guards against late wake-ups. If queued slices yield it costs other programs nothing, and otherwise
  /// they wait for it.
  void compare_leads() {
    Candidates leads;
    for (Duration lead = least_lead_; leads.size() < 3; lead *= 3) {
      const Value value = duration_value(std::min({lead, budget() / 2, Duration(10)}));
      leads.push_back({std::get<std::string>(value), {{"lead", value}}});
      if (lead >= budget() / 2) break;
    }
    if (tuning_.profile.queued_slices_yield) std::reverse(leads.begin(), leads.end());
    compare("Lead", leads);
  }

  void choose_budget() {
    TuneFinding finding{"Budget", "", {{"fps", goal_.fps}, {"holds", false}, {"tried", Json::array()}}};
    const Duration period(1000.0 / static_cast<double>(goal_.fps));
    std::string trials;
    for (const Duration candidate : frames_ ? budgets_to_try(period, watchdog_) : std::vector<Duration>{}) {
      const Change change{{"budget", fmt::format("{:g}ms", candidate.count())}};
      TrialRig::Result result(period);
      const FrameWaits& waits = result.waits;
      rig_.run(changed(change), std::min(10 * candidate, longest_safe_launch(watchdog_)), goal_.time / 12, &*frames_,
               result);
      trials += fmt::format("\n{:12}{:18}{} of {} frames late; the longest took {}", "", to_text(candidate),
                            waits.missed(), waits.frames(), to_text(waits.longest()));
      finding.figures["tried"].push_back({{"budget_ms", candidate.count()},
                                          {"frames", waits.frames()},
                                          {"missed_frames", waits.missed()},
                                          {"longest_ms", waits.longest().count()}});
      if (waits.missed() * 50 > waits.frames()) continue;
      apply(change);
      finding.figures["holds"] = true;
      break;
    }
    finding.figures["budget_ms"] = budget().count();
    const std::string reason = finding.figures["holds"]
                                   ? fmt::format("the largest that holds {} frames a second", goal_.fps)
                               : frames_ ? fmt::format("unchanged, since none holds {} frames a second", goal_.fps)
                                         : "unchanged, since choosing it takes real frames";
    finding.text = fmt::format("{}, {}{}", to_text(budget()), reason, trials);
    report_(finding);
  }

  const DeviceInfo& device_;
  const bool is_gpu_;
  const TuneGoal goal_;
  const std::function<void(const TuneFinding&)> report_;
  const std::optional<Duration> watchdog_;
  Tuning tuning_;

  const Spinner spinner_{device_, tuned_group_time};
  TrialRig rig_{spinner_, run_self_tests(spinner_.context.get(), device_.id)};
  EmptyKernelProbe kernels_{spinner_};
  std::optional<GlesProbe> frames_;
  Duration frame_time_{};
  Duration least_lead_{};
};

}  // namespace

Duration measuring_time(const std::optional<std::string>& flag) {
  const Duration time = flag ? parse_duration(*flag) : TuneGoal().time;
  if (time >= Duration(1000) && time <= Duration(40'000)) return time;
  throw bad_input("--time: {} is out of range; give 1s to 40s", to_text(time));
}

Tuning tune(const DeviceInfo& device, const ProfileFile& start, const TuneGoal& goal,
            const std::function<void(const TuneFinding&)>& report) {
  const Profile in_force = with_system_watchdog(start, "/");
  if (longest_safe_launch(in_force.watchdog) < longest_wave_sample) {
    throw failure(0, "a watchdog limit of {} is too short to measure under safely", to_text(*in_force.watchdog));
  }
  if (const auto warning = watchdog_warning(in_force, goal.budget.value_or(Duration{}))) print_warning(*warning);
  return Tuner(device, start, goal, report).run();
}

}  // namespace clslice::cli
