// clslice-reservation. docs/internals/benchmarks.md is its manual.
#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>
#include <thread>

#include "bench/arithmetic.hpp"
#include "bench/clock.hpp"
#include "bench/command_line.hpp"
#include "probe/frame_waits.hpp"

namespace clslice::bench {
namespace {

constexpr Duration frame_work(4);

Duration time_whole(const Rig& rig, const Workload& workload) {
  WholeLauncher launcher(rig);
  const Clock::time_point start = Clock::now();
  workload.enqueue(launcher);
  launcher.finish();
  return since(start);
}

/// Runs the foreground task, on a plain queue, until `is_over`.
FrameWaits run_frames(const Rig& rig, const Workload& frame, const Reservation* reservation,
                      const std::function<bool()>& is_over) {
  FrameWaits responses;
  bool is_first = true;  // Nobody knows when the first one comes.
  for (auto due = Clock::now() + frame_period; !is_over() || responses.frames() == 0;) {
    std::this_thread::sleep_until(due);
    if (reservation != nullptr) reservation->begin_frame();
    time_whole(rig, frame);
    if (reservation != nullptr) reservation->end_frame();
    due += frame_period * (std::exchange(is_first, false) ? 1 : responses.record(Clock::now() - due));
  }
  return responses;
}

int run_reservation(const std::string& device, Duration run_time, bool json) {
  const Rig rig = open_device(device);
  const std::unique_ptr<Workload> frame = Arithmetic::with_short_wave(rig, {}, frame_work);
  const std::unique_ptr<Workload> background = Arithmetic::with_short_wave(rig, {}, Duration(400));
  const Duration launch_time = std::min(time_whole(rig, *background), time_whole(rig, *background));
  const int launches = std::max(static_cast<int>(run_time * (1 - frame_work / frame_period) / launch_time), 1);

  const Clock::time_point alone_start = Clock::now();
  const FrameWaits alone = run_frames(rig, *frame, nullptr, [&] { return since(alone_start) > run_time; });
  const double left_over = 1 - alone.percentile(50) / frame_period;

  nlohmann::json report = {{"format", 1}, {"device", rig.device_name()}};
  std::string text = fmt::format("Device: {}\n{:<22}{:>10}{:>10}{:>16}{:>24}\n", rig.device_name(), "Foreground task",
                                 "p50", "p99", "p99 over alone", "Background, of the rest");
  const auto add_row = [&](const char* key, const char* title, const FrameWaits& responses, double kept) {
    const double ratio = responses.percentile(99) / alone.percentile(99);
    report[key] = {{"p50_ms", responses.percentile(50).count()},
                   {"p99_ms", responses.percentile(99).count()},
                   {"p99_ratio", ratio},
                   {"background_percent", kept * 100}};
    text += fmt::format("{:<22}{:>7.2f} ms{:>7.2f} ms{:>15.3f}x{:>23.1f}%\n", title, responses.percentile(50).count(),
                        responses.percentile(99).count(), ratio, kept * 100);
  };
  add_row("alone", "Alone", alone, 0);

  for (const bool reserves : {false, true}) {
    SlicedLauncher launcher(rig, {});
    background->warm_up(launcher);
    launcher.finish();
    std::optional<Reservation> reservation;
    if (reserves)
      reservation.emplace(launcher.dispatcher().reserve(rig.device, frame_period,
                                                        std::min(alone.percentile(50) * 1.1, frame_period * 0.9)));

    std::future<Duration> took = std::async(std::launch::async, [&] {
      const Clock::time_point start = Clock::now();
      for (int i = 0; i < launches; ++i) background->enqueue(launcher);
      launcher.finish();
      return since(start);
    });
    const FrameWaits responses = run_frames(rig, *frame, reservation ? &*reservation : nullptr,
                                            [&] { return took.wait_for(Duration{}) == std::future_status::ready; });
    add_row(reserves ? "reserved" : "sliced", reserves ? "With a reservation" : "Beside plain slices", responses,
            launches * launch_time / (took.get() * left_over));
  }
  print_now(json ? report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'
                 : text + "Targets on a GPU, with a reservation: 1.05x and 90%\n");
  return exit_success;
}

int reservation_main(int argc, char** argv) {
  std::string device;
  Duration run_time{5000};
  bool json = false;
  CLI::App app("Measures a 60 Hz task of 4 ms beside a saturating launch, with a frame reservation and without.");
  add_run_time_option(app, run_time);
  add_device_option(app, device);
  app.add_flag("--json", json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;
  return run_reservation(device, run_time, json);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::reservation_main(argc, argv); });
}
