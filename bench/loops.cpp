#include "bench/loops.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/clock.hpp"
#include "bench/matmult.hpp"
#include "clslice/setup.hpp"
#include "embedded/chain_source.hpp"
#include "embedded/mandelbrot_source.hpp"

namespace clslice::bench {
namespace {

constexpr std::size_t chain_items = 100;

// The targets are for a work-group of 2 s or more, and the default run takes 500 ms.
constexpr double runs_in_a_chain = 4.5;

/// One launch, whose last argument is the most iterations of its loop.
class LoopWorkload final : public Workload {
 public:
  LoopWorkload(const Rig& rig, cl::Kernel kernel, const cl::NDRange& global, const cl::NDRange& local,
               const std::vector<Argument>& scalars, std::size_t iterations)
      : kernel_(std::move(kernel)),
        global_(global),
        local_(local),
        output_(rig.context, CL_MEM_READ_WRITE, global[0] * global[1] * sizeof(cl_uint)),
        scalars_(scalars),
        iterations_(static_cast<cl_uint>(iterations)) {}

  void warm_up(Launcher& launcher) const override { launcher.launch(kernel_, global_, local_, arguments(1)); }
  void enqueue(Launcher& launcher) const override { launcher.launch(kernel_, global_, local_, arguments(iterations_)); }
  const cl::Buffer& output() const override { return output_; }

  Job submit(Dispatcher& dispatcher, const cl::CommandQueue& queue) const {
    return dispatcher.submit(queue, kernel_, {}, global_, local_, arguments(iterations_));
  }

 private:
  std::vector<Argument> arguments(cl_uint iterations) const {
    std::vector<Argument> all = {output_};
    all.insert(all.end(), scalars_.begin(), scalars_.end());
    all.emplace_back(iterations);
    return all;
  }

  cl::Kernel kernel_;
  cl::NDRange global_;
  cl::NDRange local_;
  cl::Buffer output_;
  std::vector<Argument> scalars_;
  cl_uint iterations_;
};

/// The longest of several waits from Job::cancel to the job's end. Empty if the launch is too short to cancel.
std::optional<Duration> time_to_cancel(const Rig& rig, const LoopWorkload& workload, const Options& options) {
  constexpr int trials = 20;
  Dispatcher dispatcher(options);
  std::optional<Duration> longest;
  for (int trial = 0; trial < trials; ++trial) {
    const Job job = workload.submit(dispatcher, rig.sliced_queue);
    while (job.progress().iterations == 0 && !job.wait_for(Duration(1))) continue;
    // Cancel after the slices have reached full size, and at a different point within a slice each time.
    if (job.wait_for(dispatcher.budget(rig.device) * (10 + static_cast<double>(trial) / trials))) continue;
    const Clock::time_point start = Clock::now();
    job.cancel();
    job.wait();
    longest = std::max(longest.value_or(Duration{}), since(start));
  }
  return longest;
}

Task loop_task(const Sizing& sizing, const char* source, const char* name, const cl::NDRange& global,
               const cl::NDRange& local, const std::vector<Argument>& scalars, std::size_t least_iterations) {
  const cl::Kernel kernel = sizing.rig.build_kernel((resumable_header() + source).c_str(), name);
  const auto make = [&](std::size_t iterations) {
    return std::make_unique<LoopWorkload>(sizing.rig, kernel, global, local, scalars, iterations);
  };
  const std::size_t iterations =
      calibrate(sizing.rig, sizing.options, {make, 1, least_iterations, CL_UINT_MAX}, sizing.run_time);
  std::unique_ptr<LoopWorkload> workload = make(iterations);
  const auto cancel = [sizing, &loop = *workload] { return time_to_cancel(sizing.rig, loop, sizing.options); };
  return {std::move(workload),
          {},
          fmt::format("{} work-groups, up to {} iterations", global[0] * global[1] / (local[0] * local[1]), iterations),
          0,
          cancel};
}

Task chain_task(const Sizing& sizing, std::size_t groups) {
  return loop_task({sizing.rig, sizing.options, sizing.run_time * runs_in_a_chain}, embedded::chain_source, "chain",
                   {groups * chain_items, 1}, {chain_items, 1}, {1664525U}, 100'000);
}

// One group leaves most of a device free for others, so this task has enough groups to fill it.
Task full_chain_task(const Sizing& sizing) {
  return chain_task(sizing, sizing.rig.compute_units() * (sizing.rig.is_gpu() ? 16 : 1));
}

// A miniature copy of the Mandelbrot set, 3e-6 across. Its own pixels run to the limit, and those around it end after
// widely varying numbers of iterations.
Task deep_zoom_task(const Sizing& sizing) {
  const std::size_t side = sizing.rig.compute_units() > 16 ? 1024 : 128;
  const auto fixed = [](double value) { return static_cast<cl_long>(std::ldexp(value, 60)); };
  return loop_task(sizing, embedded::mandelbrot_source, "mandelbrot", {side, side}, {8, 8},
                   {fixed(-0.7436447860), fixed(0.1318252536), fixed(3e-6 / static_cast<double>(side))}, 1000);
}

Task resumable_matmult_task(const Sizing& sizing) {
  const MatmultKernel kernel = MatmultKernel(sizing.rig, Precision::fp32).resumable(sizing.rig);
  const std::size_t size =
      calibrate(sizing.rig, sizing.options, Matmult::scalable(sizing.rig, kernel), sizing.run_time);
  return {std::make_unique<Matmult>(sizing.rig, kernel, size), {}, fmt::format("size {}", size)};
}

}  // namespace

std::vector<Case> loop_cases() {
  const Targets gpu{5, 1.25};
  const Targets cpu{10, 2};
  return {{"loop-group", Duration(4), [](const Sizing& sizing) { return chain_task(sizing, 1); }, gpu, cpu},
          {"loop-wave", Duration(4), full_chain_task, gpu, cpu},
          {"loop-mandelbrot", Duration(4), deep_zoom_task, {}, {}},
          {"loop-matmult", Duration(4), resumable_matmult_task, {}, {}}};
}

}  // namespace clslice::bench
