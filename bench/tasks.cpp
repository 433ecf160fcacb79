#include "bench/tasks.hpp"

#include <fmt/format.h>

#include "bench/arithmetic.hpp"
#include "bench/blas_reference.hpp"
#include "bench/burst.hpp"
#include "bench/filter.hpp"
#include "bench/matmult.hpp"

namespace clslice::bench {
namespace {

/// A program that launches `workload` again and again, under the layer.
Task repeated(const Sizing& sizing, std::unique_ptr<Workload> workload, const std::string& size,
              std::uint64_t most_iterations = std::numeric_limits<std::uint64_t>::max()) {
  const std::uint64_t iterations =
      std::min(iterations_lasting(sizing.rig, *workload, sizing.run_time), most_iterations);
  return {std::move(workload), {Route::layer, iterations}, fmt::format("{}, iterations: {}", size, iterations)};
}

std::string square_of(std::size_t size) { return fmt::format("{0} x {0}", size); }

}  // namespace

Task matmult_task(const Sizing& sizing) {
  const auto& [rig, options, run_time] = sizing;
  const MatmultKernel kernel(rig, Precision::fp32);
  const std::size_t size = calibrate(rig, options, Matmult::scalable(rig, kernel), run_time);
  return {std::make_unique<Matmult>(rig, kernel, size), {}, square_of(size)};
}

Task arithmetic_task(const Sizing& sizing) {
  return {Arithmetic::with_short_wave(sizing.rig, sizing.options, sizing.run_time)};
}

Task long_wave_task(const Sizing& sizing) {
  return {Arithmetic::with_long_wave(sizing.rig, sizing.options, sizing.run_time, 2 * *sizing.options.budget)};
}

Task sgemm_task(const Sizing& sizing) {
  const auto& [rig, options, run_time] = sizing;
  const std::size_t size = BlasMultiply::size_lasting(rig, options, Precision::fp32, run_time, 12288);
  return repeated(sizing, std::make_unique<BlasMultiply>(rig, Precision::fp32, size), square_of(size));
}

Task filter_task(const Sizing& sizing) {
  auto filter = std::make_unique<Filter>(sizing.rig, sizing.options, Duration(20));
  const std::string size = square_of(filter->edge());
  return repeated(sizing, std::move(filter), size);
}

Task jump_task(const Sizing& sizing) { return {Arithmetic::with_jumps(sizing.rig, sizing.options, sizing.run_time)}; }

Task halves_task(const Sizing& sizing) { return {Arithmetic::halves(sizing.rig, sizing.options, sizing.run_time)}; }

Task mandelbrot_task(const Sizing& sizing) {
  return {Arithmetic::mandelbrot(sizing.rig, sizing.options, sizing.run_time)};
}

Task stream_task(const Sizing& sizing) {
  return repeated(sizing, Arithmetic::small(sizing.rig, sizing.options, Duration(0.1)), "about 100 us");
}

MakeTask burst_task(bool asks_for_events) {
  return [asks_for_events](const Sizing& sizing) {
    auto burst = std::make_unique<Burst>(sizing.rig, asks_for_events);
    const std::uint64_t bursts = iterations_lasting(sizing.rig, *burst, sizing.run_time / 4);
    return Task{std::move(burst),
                {Route::layer, bursts, true},
                fmt::format("{} bursts of {}", bursts, Burst::launches),
                bursts * Burst::launches};
  };
}

MakeTask matmult_stream_task(std::size_t size, std::uint64_t iterations) {
  return [size, iterations](const Sizing& sizing) {
    const MatmultKernel kernel(sizing.rig, Precision::fp32);
    return repeated(sizing, std::make_unique<Matmult>(sizing.rig, kernel, size), square_of(size), iterations);
  };
}

}  // namespace clslice::bench
