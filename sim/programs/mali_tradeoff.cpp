#include "sim/programs/mali_tradeoff.hpp"

#include <complex>
#include <deque>

#include "bench/tradeoff/chunking.hpp"
#include "bench/tradeoff/sweep.hpp"
#include "driver/commands.hpp"
#include "sim/mali/board.hpp"

namespace clslice::sim {
namespace {

constexpr Duration desktop_frame_time{4};
constexpr Duration expensive_group_time{0.25};

/// Launches of one kernel and range. The kernel's one scalar is a percentage of `group_time`.
struct Script {
  bench::Sweep sweep;
  Geometry range;
  std::function<Duration(const Triple& first_item)> group_time;
  std::vector<cl_uint> percentages = {100};
  bool is_stream = false;  // It then goes through the layer, and every launch is at 100%.

  Count rows() const { return range.groups(range.dimensions - 1); }

  Geometry some_rows(Count first, Count count) const {
    const unsigned last = range.dimensions - 1;
    Geometry part = range;
    part.offset[last] = first * range.local[last];
    part.global[last] = std::min(count, rows() - first) * range.local[last];
    return part;
  }
};

Duration mandelbrot_group_time(const Triple& first_item, Count edge) {
  const double pixel = 3.0 / static_cast<double>(edge);
  const std::complex c(static_cast<double>(first_item[0]) * pixel - 2.2,
                       static_cast<double>(first_item[1]) * pixel - 1.5);
  int rounds = 1;
  for (std::complex z = c; rounds < 100 && std::norm(z) < 4; z = z * z + c) ++rounds;
  return expensive_group_time * rounds / 100;
}

std::vector<Script> tradeoff_scripts() {
  const auto always = [](Duration time) { return [time](const Triple& /*first_item*/) { return time; }; };
  const Workload product = sgemm(1024, 35);
  const Workload stream = short_kernels(Duration(0.2));
  const Geometry line = groups(51200);
  const Geometry square{2, {0, 0, 0}, {2880, 2880, 1}, {8, 8, 1}};
  return {
      {{"arithmetic", "the same work in every group"}, groups(25600), always(expensive_group_time)},
      {{"sgemm", product.name}, product.range, always(product.group_time), std::vector<cl_uint>(7, 100)},
      {{"stream", stream.name}, stream.range, always(stream.group_time), std::vector<cl_uint>(2000, 100), true},
      {{"jump", "an argument raises the cost 100 times", true},
       groups(12800),
       always(expensive_group_time),
       {1, 1, 1, 1, 100, 1, 1, 1, 1, 100}},
      {{"mandelbrot", "the whole Mandelbrot set", true},
       square,
       [=](const Triple& item) { return mandelbrot_group_time(item, square.global[0]); }},
      {{"halves", "a cheap half, then one 100 times as expensive", true},
       line,
       [=](const Triple& item) { return expensive_group_time / (item[0] < line.global[0] / 2 ? 100 : 1); }},
  };
}

/// A board that has the script's kernel, and has run nothing.
class Board {
 public:
  Board(const Script& script, const Setup& setup) : machine(setup), script_(script) {
    const auto cost = [&script](const Group& group, const ArgumentBytes& arguments) {
      return script.group_time(group.first_item) *
             (script.is_stream ? 1 : from_bytes<cl_uint>(arguments.back()) / 100.0);
    };
    kernel_ = machine.add_kernel("work", {cost, script.is_stream ? 0U : 1U});
  }

  Machine machine;
  std::vector<Launched> launches;

  void slice(cl_uint percentage) {
    launches.push_back(script_.is_stream ? machine.stream(kernel_, script_.range)
                                         : machine.submit(kernel_, script_.range, {percentage}));
    check(driver().clFlush(machine.queue()), "flushing a launch");
  }

  /// First waits until fewer than `window` are outstanding, unless that is zero.
  void enqueue(cl_uint percentage, const Geometry& part, unsigned window = 0) {
    if (window != 0 && outstanding_.size() == window) {
      machine.driver.agenda.run_until([&] { return execution_status(outstanding_.front().get()) <= CL_COMPLETE; });
      outstanding_.pop_front();
    }
    if (!script_.is_stream)
      check(driver().clSetKernelArg(kernel_, 1, sizeof percentage, &percentage), "setting a scalar");
    launches.push_back(machine.enqueue(kernel_, part, &outstanding_.emplace_back()));
    check(driver().clFlush(machine.queue()), "flushing a chunk");
  }

 private:
  const Script& script_;
  cl_kernel kernel_;
  std::deque<EventHandle> outstanding_;
};

// A fixed clock, or a method that leaves the device idle would be judged by the governor's answer to that.
Setup steady_rk3288() {
  Setup setup = rk3288(MaliDriver::kbase);
  setup.hardware.scaling.reset();
  return setup;
}

bench::Chunking study(const Script& script) {
  Board board(script, steady_rk3288());
  bench::Chunking chunking(script.rows(),
                           script.range.dimensions == 1 ? board.machine.driver.hardware.wave_groups() : 1);
  for (const cl_uint percentage : {script.percentages.front(), script.percentages.back()}) {
    chunking.study([&](Count rows) {
      const Time start = board.machine.now();
      board.enqueue(percentage, script.some_rows(0, rows));
      board.machine.finish();
      return board.machine.now() - start;
    });
  }
  return chunking;
}

bench::Sample run_script(const Script& script, const bench::Setting& setting, Count rows_per_chunk,
                         std::uint32_t seed) {
  const bool is_ours = setting.method == bench::Method::clslice;
  Setup setup = steady_rk3288();
  setup.hardware.seed = seed;
  if (is_ours) setup.options.budget = setting.time;
  Board board(script, setup);
  const Compositor& compositor = board.machine.add_compositor(desktop_frame_time);

  const Time start = board.machine.now();
  for (const cl_uint percentage : script.percentages) {
    if (is_ours) board.slice(percentage);
    for (Count row = 0; !is_ours && row < script.rows(); row += rows_per_chunk) {
      board.enqueue(percentage, script.some_rows(row, rows_per_chunk), setting.window);
    }
  }
  board.machine.finish();

  bench::Sample sample;
  sample.seconds = (board.machine.now() - start - compositor.device_time()) / std::chrono::seconds(1);
  std::vector<Duration> waits = compositor.waits();
  waits.push_back(compositor.longest_wait());  // A frame may still be waiting.
  std::sort(waits.begin(), waits.end());
  sample.p99_ms = waits[(waits.size() * 99 - 1) / 100].count();
  sample.longest_wait_ms = waits.back().count();
  for (const Launched& launch : board.launches) {
    sample.is_correct = sample.is_correct && launch.ran_once();
    if (!launch.job) continue;
    sample.longest_slice_ms = std::max(sample.longest_slice_ms, launch.job->statistics().longest_slice.count());
    sample.wave_ms = launch.job->statistics().group_latency.count();
  }
  return sample;
}

}  // namespace

bench::Tradeoff simulate_tradeoff() {
  bench::Tradeoff tradeoff{"a model of an RK3288 (Mali-T760); no Mali hardware was run",
                           "a compositor that needs 4 ms a frame at 60 Hz; its time is left out of every run's", true};
  std::uint32_t seed = 0;
  for (const Script& script : tradeoff_scripts()) {
    const bench::Chunking chunking = study(script);
    run_sweep(tradeoff.sweeps.emplace_back(script.sweep), {}, [&](const bench::Setting& setting) {
      return run_script(script, setting, chunking.rows_per_chunk(setting), ++seed);
    });
  }
  return tradeoff;
}

}  // namespace clslice::sim
