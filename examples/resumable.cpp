// Two kernels with marked loops: one work-group that runs for seconds, and a deep zoom into the Mandelbrot set.
#include <CL/opencl.hpp>
#include <algorithm>
#include <clslice/clslice.hpp>
#include <cmath>
#include <iostream>

#include "embedded/chain_source.hpp"
#include "embedded/mandelbrot_source.hpp"

namespace {

using namespace std::chrono_literals;

cl::Kernel build_marked(const cl::Context& context, const char* source, const char* name) {
  const cl::Program program(context, clslice::resumable_header() + source);
  clslice::build(program);
  return {program, name};
}

std::vector<cl_uint> read(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  std::vector<cl_uint> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint));
  cl::copy(queue, buffer, values.begin(), values.end());
  return values;
}

bool report(const char* name, const clslice::Job& job, bool is_right) {
  const clslice::Statistics statistics = job.statistics();
  std::cout << name << ": " << (is_right ? "correct" : "WRONG") << ", in " << statistics.slices << " slices of up to "
            << statistics.slice_iterations << " iterations and " << statistics.longest_slice.count() << " ms\n";
  return is_right && statistics.slice_iterations != 0;
}

/// What chain.cl makes of `x`, by repeated squaring of its step.
cl_uint chain_end(cl_uint x, cl_uint factor, cl_uint steps) {
  for (cl_uint increment = 1; steps != 0; steps /= 2, increment *= factor + 1, factor *= factor) {
    if (steps % 2 != 0) x = x * factor + increment;
  }
  return x;
}

bool run_chain(clslice::Dispatcher& dispatcher, const cl::Context& context, const cl::CommandQueue& queue) {
  constexpr cl_uint items = 100;
  constexpr cl_uint factor = 1664525;
  constexpr cl_uint steps = 40'000'000;
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, items * sizeof(cl_uint));
  const clslice::Job job = dispatcher.submit(queue, build_marked(context, clslice::embedded::chain_source, "chain"), {},
                                             items, items, {out, factor, steps});
  while (!job.wait_for(1s)) std::cout << job.progress().iterations << " of " << steps << " steps\n";

  const std::vector<cl_uint> ends = read(queue, out);
  bool is_right = true;
  for (cl_uint item = 0; item < items; ++item) is_right &= ends[item] == chain_end(item, factor, steps);
  return report("chain", job, is_right);
}

bool run_mandelbrot(clslice::Dispatcher& dispatcher, const cl::Context& context, const cl::CommandQueue& queue) {
  constexpr std::size_t side = 48;
  const auto fixed = [](double value) { return static_cast<cl_long>(std::ldexp(value, 60)); };
  const cl_long x = fixed(-0.743643887037151);
  const cl_long y = fixed(0.131825904205330);
  const cl_long pixel = fixed(1e-10 / side);
  constexpr cl_uint limit = 50'000;
  cl::Kernel kernel = build_marked(context, clslice::embedded::mandelbrot_source, "mandelbrot");
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, side * side * sizeof(cl_uint));
  const clslice::Job job = dispatcher.submit(queue, kernel, {}, {side, side}, {8, 8}, {out, x, y, pixel, limit});
  const std::vector<cl_uint> picture = read(queue, out);

  const auto [least, most] = std::minmax_element(picture.begin(), picture.end());
  for (std::size_t at = 0; at < picture.size(); ++at) {
    const double depth = std::log(1.0 + picture[at] - *least) / std::log(2.0 + *most - *least);
    std::cout << " .:-=+*#%@"[static_cast<std::size_t>(10 * depth)] << (at % side == side - 1 ? '\n' : ' ');
  }

  // The same kernel object is an ordinary kernel too.
  const cl::Buffer plain(context, CL_MEM_WRITE_ONLY, side * side * sizeof(cl_uint));
  cl::CommandQueue plain_queue = queue;
  cl::KernelFunctor<cl::Buffer, cl_long, cl_long, cl_long, cl_uint> ordinary(kernel);
  ordinary(cl::EnqueueArgs(plain_queue, {side, side}, {8, 8}), plain, x, y, pixel, limit);
  return report("mandelbrot", job, picture == read(queue, plain) && *least < *most);
}

}  // namespace

int main() {
  const cl::Context context{cl::Device(clslice::find_device())};
  const cl::CommandQueue queue(context);
  clslice::Dispatcher dispatcher;
  return run_mandelbrot(dispatcher, context, queue) && run_chain(dispatcher, context, queue) ? 0 : 1;
}
