// Three periodic tasks under earliest deadline first, sliced and then whole. Usage: example-periodic_tasks [SECONDS]
#include <CL/opencl.hpp>
#include <clslice/clslice.hpp>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <thread>

using namespace std::chrono_literals;

namespace {

// Rows past the last wrap around, so that a launch can be given any length.
constexpr std::size_t side = 1024;
constexpr const char* source = R"(
  #define AT(x, y) ((y) % 1024 * 1024 + (x) % 1024)
  kernel void sobel(global const float* in, global float* out) {
    const uint x = get_global_id(0), y = get_global_id(1);
    const float corners = in[AT(x + 2, y + 2)] - in[AT(x, y)], others = in[AT(x + 2, y)] - in[AT(x, y + 2)];
    const float across = corners + others + 2 * (in[AT(x + 2, y + 1)] - in[AT(x, y + 1)]);
    const float down = corners - others + 2 * (in[AT(x + 1, y + 2)] - in[AT(x + 1, y)]);
    out[AT(x, y)] = sqrt(across * across + down * down);
  }
  kernel void multiply(global const float* in, global float* out) {
    const uint x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (uint k = 0; k < 512; ++k) sum += in[AT(k, y)] * in[AT(x, k)];
    out[AT(x, y)] = sum;
  })";

struct Work {
  const char* name;
  clslice::Duration period;
  double utilisation;
  cl::Kernel kernel;
  cl::CommandQueue queue;
  cl::Buffer in;
  cl::Buffer out;
  std::size_t rows = 8;

  clslice::Job submit(clslice::Dispatcher& dispatcher) const {
    return dispatcher.submit(queue, kernel, {}, {side, rows}, {32, 4}, {in, out});
  }

  clslice::Duration time(clslice::Dispatcher& dispatcher) const {
    const clslice::Job job = submit(dispatcher);
    job.wait();
    return job.statistics().device_time;
  }

  /// Sizes the launch to take its part of the period on this device.
  void fit(clslice::Dispatcher& dispatcher) {
    for (int round = 0; round < 8; ++round) {
      const double shortfall = utilisation * period / std::min(time(dispatcher), time(dispatcher));
      rows = std::max<std::size_t>(static_cast<std::size_t>(static_cast<double>(rows) * std::min(shortfall, 30.0)) / 4,
                                   1) *
             4;
    }
  }
};

void run(const char* title, const clslice::Options& options, const cl::Device& device, const std::list<Work>& works,
         clslice::Duration time) {
  clslice::Dispatcher dispatcher(options);
  for (const Work& work : works) work.time(dispatcher);  // Builds its twin, which no deadline would allow for.

  std::list<clslice::Task> tasks;
  for (const Work& work : works) {
    tasks.push_back(dispatcher.every(device, {work.period}, [&] { work.submit(dispatcher); }));
  }
  std::this_thread::sleep_for(time);
  dispatcher.stop();

  std::printf("%s\n", title);
  auto task = tasks.begin();
  for (const Work& work : works) {
    const clslice::TaskStatistics seen = task++->statistics();
    std::printf("  %-8s every %3.0f ms: cost %5.1f ms, longest response %5.1f ms, %llu done, %llu missed\n", work.name,
                work.period.count(), seen.cost.count(), seen.longest_response.count(),
                static_cast<unsigned long long>(seen.completions), static_cast<unsigned long long>(seen.misses));
  }
  if (options.exempt) return;  // The test counts on slices.
  const clslice::Admission admission = dispatcher.admission(device);
  std::printf("  Utilisation %.0f%%: %s\n", admission.utilisation * 100,
              admission.is_admitted ? "admitted" : admission.reason.c_str());
}

}  // namespace

int main(int argc, char** argv) try {
  const std::chrono::duration<double> time(argc > 1 ? std::atof(argv[1]) : 30);
  if (argc > 2 || !(time > 0s && time < 24h)) return std::fputs("Give the seconds to run for, such as 30\n", stderr), 2;

  const cl::Device device(clslice::find_device());
  const cl::Context context(device);
  const cl::Program program(context, source);
  clslice::build(program);
  std::printf("Device: %s\n", device.getInfo<CL_DEVICE_NAME>().c_str());

  std::list<Work> works;
  std::vector<float> ones(side * side, 1);
  const auto add = [&](const char* name, clslice::Duration period, double utilisation) {
    const auto buffer = [&] { return cl::Buffer(context, ones.begin(), ones.end(), false); };
    works.push_back({name, period, utilisation, {program, name}, cl::CommandQueue(context), buffer(), buffer()});
  };
  add("sobel", 10ms, 0.20);
  add("sobel", 100ms, 0.25);
  add("multiply", 200ms, 0.40);

  clslice::Options options;
  options.policy = clslice::Policy::earliest_deadline;
  {
    clslice::Dispatcher dispatcher(options);
    for (Work& work : works) work.fit(dispatcher);
  }
  run("Sliced", options, device, works, time);
  options.exempt = {{"*"}};
  run("Whole", options, device, works, time);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
