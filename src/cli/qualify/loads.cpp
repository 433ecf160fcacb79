#include "cli/qualify/loads.hpp"

#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <thread>

#include "cli/qualify/subject.hpp"
#include "cli/spinner.hpp"
#include "cli/tune/choice.hpp"
#include "core/errors.hpp"
#include "embedded/qualify.hpp"
#include "platform/gpu_family.hpp"
#include "probe/gles_probe.hpp"

namespace clslice::cli {
namespace {

using LoadClock = std::chrono::steady_clock;

// The longest launch that calibration aims at. It is under a frame, even at twice the length.
constexpr Duration sample_time{3};
constexpr Duration sampling_time{500};
constexpr Duration short_group_time{0.25};
constexpr Duration stream_launch_time{1};
constexpr double most_spin_rounds = std::numeric_limits<cl_uint>::max();

/// Launches of the spinning kernel, and how long they would take on an otherwise idle device.
struct SpinWork {
  Count groups;
  cl_uint rounds;
  Count launches = 1;
  Duration ideal{};
};

/// The subject's spinning kernel, ready to launch.
struct SpinLaunch {
  SpinLaunch(const Subject& its_subject, const Spinner& spinner, const SpinWork& work)
      : subject(its_subject),
        range{1, {0, 0, 0}, {work.groups * spinner.group_size, 1, 1}, {spinner.group_size, 1, 1}} {
    subject.write(sign, {0});
    subject.set_argument(kernel, 0, work.rounds);
    subject.set_argument(kernel, 1, sign);
  }

  const Subject& subject;
  Geometry range;
  cl_kernel kernel = subject.kernel("spin_and_sign");
  cl_mem sign = subject.buffer(sizeof(cl_uint));
};

/// Of the work as one whole launch. Another kernel's time would not do, since a compiler may treat it differently.
Duration best_whole_time(const SpinLaunch& spin, const Spinner& spinner) {
  Duration best = Duration::max();
  for (int run = 0; run < 7; ++run) {
    const LoadClock::time_point start = LoadClock::now();
    spin.subject.launch(driver(), spin.kernel, spin.range);
    check(driver().clFinish(spin.subject.queue), "running a test kernel");
    best = std::min<Duration>(best, LoadClock::now() - start);
  }
  return best - spinner.empty_launch;
}

/// Doubles `size` until the work takes about a sample's time.
template <class Size>
void grow_to_sample(const Subject& subject, const Spinner& spinner, SpinWork& work, Size& size) {
  for (;; size *= 2) {
    work.ideal = best_whole_time(SpinLaunch(subject, spinner, work), spinner);
    if (work.ideal >= sample_time) return;
    if (size > (1U << 24U)) throw failure(0, "the test kernel does not take longer with more work");
  }
}

/// Scaled up from a short sample, so that nothing long has to run whole.
SpinWork work_of(Load load, const Subject& subject, const Spinner& spinner, Count groups, Duration time) {
  SpinWork work{groups, spinner.rounds};
  if (load == Load::long_group) {
    grow_to_sample(subject, spinner, work, work.rounds);
  } else {
    grow_to_sample(subject, spinner, work, work.groups);
  }
  const SpinLaunch spin(subject, spinner, work);
  // A GPU's clock rises under load, and a CPU has slow spells.
  for (const auto end = LoadClock::now() + sampling_time; LoadClock::now() < end;)
    work.ideal = std::min(work.ideal, best_whole_time(spin, spinner));
  const SpinWork sample = work;
  const double scale = (load == Load::stream ? stream_launch_time : time) / sample.ideal;
  if (load == Load::long_group) {
    work.rounds = static_cast<cl_uint>(std::min(sample.rounds * scale, most_spin_rounds));
  } else {
    work.groups = groups * std::max<Count>(1, static_cast<Count>(static_cast<double>(sample.groups) * scale) / groups);
  }
  work.ideal *= static_cast<double>(work.groups) / static_cast<double>(sample.groups) * work.rounds / sample.rounds;
  if (load == Load::stream) work.launches = std::max<Count>(1, static_cast<Count>(time / work.ideal));
  work.ideal *= static_cast<double>(work.launches);
  return work;
}

std::unique_ptr<Probe> best_probe(const DeviceInfo& device, const Spinner& spinner) {
  try {
    const bool is_gpu = (device.type & CL_DEVICE_TYPE_CPU) == 0;
    return std::make_unique<GlesProbe>(gpu_family(is_gpu, device.vendor + ' ' + device.name));
  } catch (const Error&) {
    return std::make_unique<EmptyKernelProbe>(spinner);  // The report names the probe.
  }
}

Json frames_json(const Probe& probe, const FrameWaits& waits) {
  return {{"probe", probe.description()},
          {"has_real_frames", dynamic_cast<const GlesProbe*>(&probe) != nullptr},
          {"frames", waits.frames()},
          {"late_frames", waits.missed()},
          {"wait_p99_ms", waits.percentile(99).count()},
          {"longest_wait_ms", waits.longest().count()}};
}

constexpr const char* too_short = "too short to reach the limit";

Json run_past_limit(const SpinLaunch& spin, Duration watchdog) {
  const Subject& subject = spin.subject;
  const LoadClock::time_point start = LoadClock::now();
  EventHandle event;
  subject.launch(driver(), spin.kernel, spin.range, event.out());
  const cl_int finish_status = driver().clFinish(subject.queue);
  const Duration taken = LoadClock::now() - start;

  cl_uint sign = 0;
  const cl_int read_status =
      driver().clEnqueueReadBuffer(subject.queue, spin.sign, CL_TRUE, 0, sizeof sign, &sign, 0, nullptr, nullptr);
  const cl_int event_status = execution_status(event.get());
  const bool has_error = finish_status != CL_SUCCESS || event_status != CL_COMPLETE || read_status != CL_SUCCESS;
  return {{"outcome", has_error          ? "killed with an error"
                      : sign == 0        ? "killed silently"
                      : taken < watchdog ? too_short
                                         : "not killed"},
          {"limit_ms", watchdog.count()},
          {"ended_after_ms", taken.count()},
          {"finish_status", finish_status},
          {"event_status", event_status},
          {"read_status", read_status}};
}

}  // namespace

Json measure_load(const DeviceInfo& device, const Options& options, const LoadTrial& trial) {
  Subject& subject = Subject::start(device, options, embedded::qualify);
  const Spinner spinner(device, short_group_time);
  const std::unique_ptr<Probe> probe = best_probe(device, spinner);
  FrameWaits waits;
  if (trial.load == Load::none) {
    FrameLoop frames(*probe, waits);
    std::this_thread::sleep_for(trial.length);
    frames.stop();
    return frames_json(*probe, waits);
  }

  const Duration time = std::min(longest_safe_launch(trial.watchdog), trial.length);
  const SpinWork work = work_of(trial.load, subject, spinner, device.compute_units, time);
  const SpinLaunch spin(subject, spinner, work);
  const DriverTable& table = trial.is_whole ? driver() : *subject.layer;
  const auto run = [&] {
    const LoadClock::time_point start = LoadClock::now();
    for (Count launch = 0; launch < work.launches; ++launch) subject.launch(table, spin.kernel, spin.range);
    check(table.clFinish(subject.queue), "running a test kernel");
    return Duration(LoadClock::now() - start);
  };

  FrameLoop frames(*probe, waits);
  run();  // Its frames count. Its time does not, since it includes the builds.
  Duration spent{};
  double runs = 0;
  for (; spent < trial.length; ++runs) spent += run();
  frames.stop();

  Json result = frames_json(*probe, waits);
  const Subject::Seen seen = subject.take_seen();
  result["work_ms"] = work.ideal.count();
  result["throughput_percent"] = 100 * runs * work.ideal / spent;
  result["slices"] = seen.slices;
  result["longest_slice_ms"] = seen.longest_slice.count();
  result["warnings"] = seen.warnings;
  return result;
}

Json provoke_watchdog(const DeviceInfo& device, const Options& options, Duration watchdog) {
  const Subject& subject = Subject::start(device, options, embedded::qualify);
  const Spinner spinner(device, short_group_time);
  SpinWork work = work_of(Load::long_group, subject, spinner, 1, watchdog * 1.5);

  // Arm's driver times a job only while something else uses the GPU.
  const std::unique_ptr<Probe> probe = best_probe(device, spinner);
  FrameWaits waits;
  const FrameLoop frames(*probe, waits);
  Json result = run_past_limit(SpinLaunch(subject, spinner, work), watchdog);
  if (result["outcome"] == too_short) {
    // A GPU's clock can rise severalfold under a lasting load, so the sample was too slow.
    const double scale = work.ideal / Duration(result["ended_after_ms"].get<double>());
    work.rounds = static_cast<cl_uint>(std::min(work.rounds * scale, most_spin_rounds));
    result = run_past_limit(SpinLaunch(subject, spinner, work), watchdog);
  }
  result["work_ms"] = work.ideal.count();
  return result;
}

}  // namespace clslice::cli
