// clslice-worker. docs/internals/benchmarks.md is its manual.
#include <atomic>
#include <future>
#include <nlohmann/json.hpp>
#include <thread>

#include "bench/clock.hpp"
#include "bench/command_line.hpp"
#include "bench/spread.hpp"
#include "clslice/dispatcher.hpp"

namespace clslice::bench {
namespace {

constexpr double target_speedup = 10;
constexpr std::size_t launches_per_flush = 64;
constexpr std::size_t launches_per_wait = 4096;  // Bounds the driver's memory.
constexpr std::size_t lone_tasks = 200;

// A task adds a hash of its number to its own cell, so one that is lost or runs twice shows.
constexpr const char* task_source = R"(
  void run_task(uint task, global uint* cells) { cells[task] += task * 2654435761u + 1; }
  kernel void pushed(global const uint* tasks, global uint* cells) { run_task(tasks[get_group_id(0)], cells); }
  kernel void launched(uint task, global uint* cells) { run_task(task, cells); })";

/// One way to run tasks.
class TaskRunner {
 public:
  TaskRunner(const Rig& rig, cl_uint cells)
      : rig_(rig),
        expected_(cells),
        cells_(rig.context, CL_MEM_COPY_HOST_PTR, cells * sizeof(cl_uint), expected_.data()) {}
  virtual ~TaskRunner() = default;

  /// Runs tasks 0 to `count`, and waits for them.
  Duration time(cl_uint count) {
    const Clock::time_point start = Clock::now();
    run(count);
    const Duration elapsed = since(start);
    for (cl_uint task = 0; task < count; ++task) expected_[task] += task * 2654435761U + 1;
    return elapsed;
  }

  bool ran_each_once() const {
    std::vector<cl_uint> found(expected_.size());
    rig_.whole_queue.enqueueReadBuffer(cells_, CL_TRUE, 0, found.size() * sizeof(cl_uint), found.data());
    return found == expected_;
  }

 protected:
  const Rig& rig_;
  std::vector<cl_uint> expected_;
  cl::Buffer cells_;

 private:
  virtual void run(cl_uint count) = 0;
};

/// The driver's best case: one thread, no events, and no wait but every few thousand launches.
class LaunchEach final : public TaskRunner {
 public:
  using TaskRunner::TaskRunner;

 private:
  void run(cl_uint count) override {
    kernel_.setArg(1, cells_);
    for (cl_uint task = 0; task < count; ++task) {
      kernel_.setArg(0, task);
      rig_.whole_queue.enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1);
      if ((task + 1) % launches_per_flush == 0) rig_.whole_queue.flush();
      if ((task + 1) % launches_per_wait == 0) rig_.whole_queue.finish();
    }
    rig_.whole_queue.finish();
  }

  cl::Kernel kernel_ = rig_.build_kernel(task_source, "launched");
};

class PushEach final : public TaskRunner {
 public:
  PushEach(const Rig& rig, cl_uint cells, cl_uint producers) : TaskRunner(rig, cells), producers_(producers) {}

  std::uint64_t launches() const { return launches_; }

 private:
  void run(cl_uint count) override {
    const auto produce = [&](cl_uint first) {
      TaskTicket last = 0;
      for (cl_uint task = first; task < count; task += producers_) last = worker_.push(task);
      worker_.wait(last);
    };
    std::vector<std::future<void>> others;
    for (cl_uint first = 1; first < std::min(producers_, count); ++first)
      others.push_back(std::async(std::launch::async, produce, first));
    produce(0);
    for (std::future<void>& other : others) other.get();
  }

  Options counting_options() {
    Options options;
    options.on_slice = [this](const Slice&) { ++launches_; };
    options.on_warning = print_warning;
    return options;
  }

  cl_uint producers_;
  std::atomic<std::uint64_t> launches_{0};
  Dispatcher dispatcher_{counting_options()};
  Worker worker_ =
      dispatcher_.worker(rig_.device, rig_.build_kernel(task_source, "pushed"), {sizeof(cl_uint)}, {cells_});
};

double lone_task_microseconds(TaskRunner& runner) {
  std::vector<double> times;
  for (std::size_t task = 0; task < lone_tasks; ++task) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    times.push_back(1000 * runner.time(1).count());
  }
  return Spread(times).median;
}

int compare_ways(const Rig& rig, cl_uint tasks, cl_uint producers, unsigned repeats, bool json) {
  const cl_uint launched_tasks = std::max(tasks / 20, 1U);
  LaunchEach launches(rig, launched_tasks);
  PushEach worker(rig, tasks, producers);
  launches.time(launched_tasks);  // The drivers compile now.
  worker.time(tasks);

  const std::uint64_t launches_before = worker.launches();
  std::vector<double> launch_rates;
  std::vector<double> worker_rates;
  std::vector<double> speedups;
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
    launch_rates.push_back(launched_tasks / in_seconds(launches.time(launched_tasks)));
    worker_rates.push_back(tasks / in_seconds(worker.time(tasks)));
    speedups.push_back(worker_rates.back() / launch_rates.back());
  }
  const double per_launch =
      static_cast<double>(tasks) * repeats / static_cast<double>(worker.launches() - launches_before);
  const double launch_rate = Spread(launch_rates).median;
  const double worker_rate = Spread(worker_rates).median;
  const double speedup = Spread(speedups).median;
  const double launch_latency = lone_task_microseconds(launches);
  const double worker_latency = lone_task_microseconds(worker);
  const bool is_right = launches.ran_each_once() && worker.ran_each_once();

  if (json) {
    const nlohmann::ordered_json report{
        {"device", rig.device_name()},
        {"producers", producers},
        {"launches", {{"tasks_per_second", launch_rate}, {"lone_task_us", launch_latency}}},
        {"worker",
         {{"tasks_per_second", worker_rate}, {"lone_task_us", worker_latency}, {"tasks_per_launch", per_launch}}},
        {"speedup", {{"value", speedup}, {"target", target_speedup}, {"met", speedup >= target_speedup}}},
        {"verified", is_right}};
    print_now(report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  } else {
    print_now(fmt::format(
        "Device: {}\n\n{:20}{:>16}{:>14}\n{:20}{:16.0f}{:11.0f} us\n{:20}{:16.0f}{:11.0f} us\n\n"
        "Speed-up: {:.1f}x, target {:g}x: {}\nWorker:   {} producers, {:.0f} tasks a launch\nResult:   {}\n",
        rig.device_name(), "", "Tasks a second", "A lone task", "A launch for each", launch_rate, launch_latency,
        "Resident worker", worker_rate, worker_latency, speedup, target_speedup,
        speedup >= target_speedup ? "met" : "MISSED", producers, per_launch,
        is_right ? "each task ran once" : "WRONG"));
  }
  return is_right ? exit_success : exit_failure;
}

int worker_main(int argc, char** argv) {
  std::string device;
  cl_uint tasks = 1'000'000;
  cl_uint producers = 2;
  unsigned repeats = 5;
  bool json = false;

  CLI::App app("Compares the resident worker with pipelined launches, one for each tiny task.");
  app.add_option("--tasks", tasks,
                 "Tasks in each run of the worker; the baseline runs a twentieth as many (default: 1000000)")
      ->check(CLI::Range(1, 100'000'000));
  app.add_option("--producers", producers, "Threads that push (default: 2)")->check(CLI::Range(1, 256));
  app.add_option("--repeats", repeats, "Timed runs each way (default: 5)")->check(at_least_one());
  add_device_option(app, device);
  app.add_flag("--json", json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;
  return compare_ways(open_device(device), tasks, producers, repeats, json);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::worker_main(argc, argv); });
}
