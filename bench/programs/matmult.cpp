// clslice-matmult. docs/internals/matmult.md is its manual.
#include <fmt/format.h>

#include "bench/command_line.hpp"
#include "bench/layer_launcher.hpp"
#include "bench/matmult.hpp"
#include "bench/measurement.hpp"
#include "bench/report.hpp"

namespace clslice::bench {
namespace {

// Long enough to freeze a desktop visibly, and below the usual watchdogs.
constexpr Duration default_launch_time{400};

struct MatmultRequest {
  Plan plan;
  std::size_t size = 0;  // Zero if it is to be chosen.
  std::string kernel = "own";
  std::string resumable = "auto";
  Precision precision = Precision::fp32;
  std::string device;
  ProbeKind probe = ProbeKind::automatic;
  bool quiet = false;
  bool timing = false;
  bool json = false;
};

// A Dispatcher waits for a marker before each launch, whereas the layer lets short launches through in batches.
Route choose_route(const MatmultRequest& request) {
  if (request.kernel == "clblast") {
    start_layer(request.plan.options);  // Where it cannot start, the launcher says why.
    return Route::layer;
  }
  return request.plan.iterations > 1 && start_layer(request.plan.options) ? Route::layer : Route::library;
}

// Changes the request's kernel to "resumable" if that form is used.
std::unique_ptr<Product> make_product(const Rig& rig, MatmultRequest& request) {
  const Options& options = request.plan.options;
  std::size_t size = request.size;
  if (request.kernel == "clblast") {
    if (size == 0) size = BlasMultiply::size_lasting(rig, options, request.precision, default_launch_time, SIZE_MAX);
    return std::make_unique<BlasMultiply>(rig, request.precision, size);
  }
  const MatmultKernel kernel(rig, request.precision);
  if (size == 0) size = calibrate(rig, options, Matmult::scalable(rig, kernel), default_launch_time);
  auto product = std::make_unique<Matmult>(rig, kernel, size);
  const bool may_resume = request.resumable == "auto" && request.plan.mode != Mode::whole;
  if (request.resumable == "on" || (may_resume && product->wave_exceeds_budget(rig, options))) {
    product->make_resumable(rig);
    request.kernel = "resumable";
  }
  return product;
}

int run_matmult(MatmultRequest& request) {
  const Plan& plan = request.plan;
  const bool prints_text = !request.quiet && !request.json;
  const Rig rig = open_device(request.device);
  const Duration budget = Dispatcher(plan.options).budget(rig.device);
  if (prints_text) print_now(fmt::format("Device:   {}\n", rig.device_name()));

  const std::unique_ptr<Probe> probe = make_probe(rig, request.probe);
  const std::unique_ptr<Product> product = make_product(rig, request);
  const Matrices& matrices = product->matrices();
  const std::size_t size = matrices.size;
  if (prints_text) {
    print_now(fmt::format("Multiply: {0} x {0}, {1} precision, {4} kernel; iterations: {2}, repeats: {3}\n", size,
                          name_of(request.precision), plan.iterations, plan.repeats, request.kernel));
    if (plan.mode != Mode::whole) print_now(fmt::format("Budget:   {:g} ms\n", budget.count()));
    print_now(fmt::format("Probe:    {}\n", probe->description()));
  }

  const MatmultReport report{rig.device_name(),
                             probe->description(),
                             request.kernel,
                             request.precision,
                             size,
                             plan.iterations,
                             matrices.gigaflop() * static_cast<double>(plan.iterations),
                             measure(rig, *product, *probe, plan),
                             verify(rig, matrices, plan.mode == Mode::sliced ? budget : default_launch_time)};
  if (prints_text) print_now(as_text(report));
  if (request.timing) print_now(as_timing_lines(report));
  if (request.json) print_now(as_json(report));
  if (!report.verified()) throw Error(Error::Kind::failure, "the product is wrong");
  return exit_success;
}

int matmult_main(int argc, char** argv) {
  const std::map<std::string, Mode> modes{{"sliced", Mode::sliced}, {"whole", Mode::whole}, {"compare", Mode::compare}};
  const std::map<std::string, ProbeKind> probes{
      {"auto", ProbeKind::automatic}, {"kernel", ProbeKind::kernel}, {"gles", ProbeKind::gles}};
  MatmultRequest request;
  Plan& plan = request.plan;
  std::string mode = "sliced";
  std::string precision = "single";
  std::string probe = "auto";

  CLI::App app("Multiplies two matrices with OpenCL, beside a probe that shows whether the device stays responsive.");
  app.add_option("-x,--size", request.size, "Rows and columns (default: so that a launch takes about 400 ms)")
      ->check(at_least_one());
  app.add_option("-i,--iterations", plan.iterations, "Multiplies in each timed run (default: 1)")
      ->check(at_least_one());
  app.add_flag("-q,--quiet", request.quiet, "Print no report and no progress bar");
  CLI::Option* timing =
      app.add_flag("-t,--timing", request.timing, "Print a Time: line, in seconds, and a Gflops: line");
  app.add_option("--mode", mode, "Default: sliced. The others hold the device for a whole launch")
      ->check(CLI::IsMember(modes));
  const CLI::Option* repeats =
      app.add_option("--repeats", plan.repeats, "Timed runs of each mode (default: 3 in compare, else 1)")
          ->check(at_least_one());
  app.add_option_function<std::string>(
      "--budget", [&](const std::string& text) { plan.options.set("budget", text); },
      "The longest that others should wait for the device, such as 4ms or 500us");
  app.add_option_function<std::string>(
      "--share", [&](const std::string& text) { plan.options.set("share", text); },
      "The fraction of the time for which the device is kept busy, such as 50%");
  app.add_option("--kernel", request.kernel, "Default: own. clblast is unmodified, and sliced by the layer")
      ->check(CLI::IsMember({"own", "clblast"}));
  app.add_option("--resumable", request.resumable,
                 "Default: auto, which makes the kernel's loop resumable if one wave exceeds the budget")
      ->check(CLI::IsMember({"auto", "on", "off"}));
  app.add_option("--precision", precision, "Default: single")->check(CLI::IsMember({"single", "double"}));
  app.add_option("--probe", probe, "Default: auto, which is gles (real frames) if the GPU drives a display")
      ->check(CLI::IsMember(probes));
  add_device_option(app, request.device);
  app.add_flag("--json", request.json, "Print the report as JSON")->excludes(timing);
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;

  request.precision = precision == "single" ? Precision::fp32 : Precision::fp64;
  request.probe = probes.at(probe);
  plan.mode = modes.at(mode);
  if (repeats->empty() && plan.mode == Mode::compare) plan.repeats = 3;
  plan.options.on_warning = print_warning;
  if (!request.quiet) plan.on_progress = progress_bar();
  plan.route = choose_route(request);
  return run_matmult(request);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::matmult_main(argc, argv); });
}
