// clslice-tradeoff. docs/internals/tradeoff.md is its manual.
#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "bench/command_line.hpp"
#include "bench/layer_launcher.hpp"
#include "bench/long_groups.hpp"
#include "bench/measurement.hpp"
#include "bench/tasks.hpp"
#include "bench/tradeoff/device/known_methods.hpp"
#include "bench/tradeoff/report.hpp"
#include "bench/tradeoff/sweep.hpp"
#include "bench/transfer.hpp"
#include "core/errors.hpp"

namespace clslice::bench {
namespace {

// At 60 Hz a run would have two dozen frames, and a single stall of 15 ms could fall between two of them.
constexpr unsigned probe_hertz = 240;

struct Subject {
  std::string name;
  std::string description;
  MakeTask make_task;
  bool is_uneven = false;
  bool may_be_chunked = true;  ///< In a grid-stride loop, every chunk would do the work of the whole launch.
};

struct TradeoffRequest {
  std::vector<Subject> subjects{
      {"arithmetic", "the same work in every group", arithmetic_task},
      {"sgemm", "CLBlast's SGEMM", sgemm_task},
      {"filter", "a memory-bound image filter", filter_task},
      {"stream", "small kernels", stream_task},
      {"jump", "an argument raises the cost 100 times", jump_task, true},
      {"mandelbrot", "the whole Mandelbrot set", mandelbrot_task, true},
      {"halves", "a cheap half, then one 100 times as expensive", halves_task, true},
      {"hash-chain", "one long loop", hash_chain_task()},
      {"n-body", "long loops over tiles in local memory", n_body_task()},
      {"grid-stride", "a long grid-stride loop", grid_stride_task(), false, false},
      {"path-tracer", "long loops that end at random", path_tracer_task(), true},
      {"sparse-product", "a sparse product with one huge row", sparse_product_task(), true},
  };
  SweepPlan plan;
  Duration run_time{400};
  std::string device;
  std::string from;
  std::string save;
  std::string plot;
  bool json = false;
};

Sweep sweep_on_device(const Rig& rig, Probe& probe, const Subject& subject, const TradeoffRequest& request) {
  Options options;
  options.budget = Duration(4);
  const Task task = subject.make_task({rig, options, request.run_time});
  const Workload& workload = *task.workload;
  SweepPlan plan = request.plan;
  plan.runs_known_methods &= subject.may_be_chunked;
  plan.on_progress = progress_bar();
  std::optional<KnownMethods> known;
  if (plan.runs_known_methods) known.emplace(rig, workload);

  std::optional<std::size_t> right_digest;
  const auto run = [&](const Setting& setting) {
    const bool is_ours = setting.method == Method::clslice;
    if (is_ours) options.budget = setting.time;
    // A new Dispatcher knows no costs. The warm-up builds its twin, and teaches it nothing about the real launch. If
    // only the real launch is suspended, the build of the suspending twin is timed.
    std::unique_ptr<Launcher> launcher;
    if (setting.method == Method::whole) {
      launcher = std::make_unique<WholeLauncher>(rig);
    } else {
      launcher = is_ours ? make_sliced_launcher(rig, options, task.shape.route) : known->launcher(setting);
    }
    if (is_ours) workload.warm_up(*launcher);
    launcher->finish();

    Runs runs;
    runs.probe = FrameWaits(Duration(1000.0 / probe_hertz));
    time_run(rig, workload, task.shape, *launcher, probe, runs);
    const std::size_t this_digest = digest(rig, workload.output());
    if (!right_digest) right_digest = this_digest;
    return Sample{runs.median_seconds(),       runs.probe.percentile(99).count(), runs.probe.longest().count(),
                  this_digest == right_digest, runs.slices.longest_slice.count(), runs.slices.group_latency.count()};
  };

  Sweep sweep{subject.name,
              fmt::format("{}{}{}; through the {}", subject.description, task.size.empty() ? "" : ", ", task.size,
                          name_of(task.shape.route)),
              subject.is_uneven};
  run_sweep(sweep, plan, run);
  return sweep;
}

void write_file(const std::string& path, const std::string& text, std::ios::openmode mode = std::ios::trunc) {
  if (path.empty()) return;
  std::ofstream file(path, mode);
  file << text;
  file.close();
  if (!file) throw bad_input("cannot write {}: {}", path, std::strerror(errno));
}

void write_files(const Tradeoff& tradeoff, const TradeoffRequest& request) {
  write_file(request.save, as_json(tradeoff));
  write_file(request.plot, as_svg(tradeoff));
}

int redraw(const TradeoffRequest& request) {
  const Tradeoff tradeoff = load_tradeoff(request.from);
  write_files(tradeoff, request);
  print_now(request.json ? as_json(tradeoff) : as_text(tradeoff));
  return exit_success;
}

bool is_clslice_correct(const Sweep& sweep) {
  const auto is_sound = [](const Point& point) {
    return point.setting.method != Method::clslice || point.is_correct();
  };
  return std::all_of(sweep.points.begin(), sweep.points.end(), is_sound);
}

int measure_tradeoff(const TradeoffRequest& request) {
  // A bad path should not be found only after the work.
  for (const std::string& path : {request.save, request.plot}) write_file(path, "", std::ios::app);
  start_layer({});  // Where it cannot start, the first workload that needs it says why.
  const Rig rig = open_device(request.device);
  KernelProbe probe(rig, probe_hertz);
  probe.draw_frame();

  Tradeoff tradeoff{rig.device_name(), probe.description()};
  if (!request.json) print_now(heading_of(tradeoff));
  for (const Subject& subject : request.subjects) {
    tradeoff.sweeps.push_back(sweep_on_device(rig, probe, subject, request));
    if (!request.json) print_now(table_of(tradeoff.sweeps.back()));
    write_files(tradeoff, request);  // A run that is cut short keeps what it has.
  }
  print_now(request.json ? as_json(tradeoff) : verdict_of(tradeoff));
  if (!std::all_of(tradeoff.sweeps.begin(), tradeoff.sweeps.end(), is_clslice_correct))
    throw failure(0, "clslice gave a wrong result");
  return exit_success;
}

std::vector<Duration> parse_budgets(const std::vector<std::string>& texts) {
  std::vector<Duration> budgets(texts.size());
  std::transform(texts.begin(), texts.end(), budgets.begin(), [](const std::string& text) {
    Options options;
    options.set("budget", text);
    return *options.budget;
  });
  std::sort(budgets.begin(), budgets.end());
  return budgets;
}

int tradeoff_main(int argc, char** argv) {
  TradeoffRequest request;
  SweepPlan& plan = request.plan;
  CLI::App app(
      "Measures throughput against responsiveness, for clslice and for the methods that people use without it.");
  add_only_option(app, request.subjects, "The workloads to run (default: all)");
  app.add_option_function<std::vector<std::string>>(
         "--budgets", [&](const auto& texts) { plan.budgets = parse_budgets(texts); },
         "clslice's budgets (default: 0.5,1,2,4,8,16 ms)")
      ->delimiter(',');
  app.add_option("--repeats", plan.repeats, "Timed runs of each setting (default: 3)")->check(at_least_one());
  add_run_time_option(app, request.run_time);
  app.add_flag_callback(
      "--clslice-only", [&] { plan.runs_known_methods = false; }, "Of the other methods, run only the whole launch");
  add_device_option(app, request.device);
  const std::vector<CLI::Option*> measuring =
      app.get_options([](const CLI::Option* option) { return option->get_name() != "--help"; });
  CLI::Option* from =
      app.add_option("--from", request.from, "Measure nothing, and report the results saved in this file");
  for (CLI::Option* option : measuring) from->excludes(option);
  app.add_option("--save", request.save, "Write the results to this file, as JSON");
  app.add_option("--plot", request.plot, "Draw the results in this file, as SVG");
  app.add_flag("--json", request.json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;

  const auto is_plot = [&](const std::string& path) {
    return !path.empty() && !request.plot.empty() &&
           std::filesystem::weakly_canonical(std::filesystem::absolute(path)) ==
               std::filesystem::weakly_canonical(std::filesystem::absolute(request.plot));
  };
  if (is_plot(request.from) || is_plot(request.save))
    throw bad_input("--plot would overwrite the results in {}", request.plot);
  return from->empty() ? measure_tradeoff(request) : redraw(request);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::tradeoff_main(argc, argv); });
}
