// clslice-soak: see docs/internals/building.md.

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <thread>

#include "client.hpp"
#include "clslice/clslice.hpp"
#include "driver/query.hpp"
#include "faulty_driver.hpp"
#include "layer/layer.hpp"
#include "support/counts.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::soak {
namespace {

using namespace std::chrono_literals;

// Only so that a hang or a leak ends the run with a message. Neither is a measure of speed.
constexpr auto patience_for_launch = 120s;
constexpr auto patience_for_release = 30s;

constexpr std::int64_t most_heap_growth = 1 << 20;
// In a shorter run the driver may still be compiling in most stretches, and it keeps memory for that.
constexpr std::uint64_t least_launches_to_judge_heap = 10'000;

struct Plan {
  std::uint64_t launches = 100'000;
  std::uint64_t threads = 4;
  std::uint64_t sweeps = 1000;
  std::uint64_t seed = 1;
};

/// Zero under a sanitizer, which has a heap of its own and finds leaks itself.
std::int64_t heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

// The layer's thread lets go of a launch a little after the program has seen it end.
void expect_all_released() {
  const auto deadline = std::chrono::steady_clock::now() + patience_for_release;
  while (!unreleased_objects().empty()) {
    if (std::chrono::steady_clock::now() > deadline) give_up("references were leaked: " + unreleased_objects());
    std::this_thread::sleep_for(1ms);
  }
}

class Soak {
 public:
  Soak(const Plan& plan, Route route, cl_device_id device, const std::filesystem::path& cache)
      : plan_(plan),
        route_(route),
        device_(device),
        has_out_of_order_(
            (query<cl_command_queue_properties>(driver().clGetDeviceInfo, device, CL_DEVICE_QUEUE_PROPERTIES) &
             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    options_.max_groups = 24;
    options_.cache = cache;
    options_.on_warning = [](const std::string& /*text*/) {};
    options_.on_slice = [&tally = tally_](const Slice& slice) { tally.batches += slice.kernel.empty() ? 1 : 0; };
    if (route == Route::layer) {
      table_ = layer::install(faulty_driver());
      intercept(options_);
    }
  }

  void run() {
    auto done = std::async(std::launch::async, [this] {
      sweep();
      storm();
    });
    for (std::uint64_t seen = 0; done.wait_for(patience_for_launch) != std::future_status::ready;) {
      if (std::exchange(seen, tally_.launches) == tally_.launches) give_up("a launch hangs");
    }
    done.get();
  }

 private:
  const char* name() const { return route_ == Route::api ? "API" : "Layer"; }

  /// Lives a program's life again and again, from its first call on, until no call is left that has not failed once.
  void sweep() {
    const DriverCounts before = driver_counts();
    std::uint64_t sweeps = 0;
    for (std::uint64_t faults = UINT64_MAX; faults != driver_counts().faults && sweeps < plan_.sweeps; ++sweeps) {
      faults = driver_counts().faults;
      sweep_once();
      expect_all_released();
    }
    fmt::print("{}: failed {} call stacks in turn, in {} sweeps\n", name(), driver_counts().faults - before.faults,
               sweeps);
  }

  void sweep_once() {
    Random random(plan_.seed);
    fail_new_call_stack();
    Session session(route_, *table_, device_, options_, Threading::own_threads);
    for (const bool is_out_of_order : {false, has_out_of_order_}) {
      Client client(session, tally_, is_out_of_order);
      for (int calm_bursts = 0; calm_bursts < 4;) {
        const std::uint64_t faults = driver_counts().faults;
        fail_new_call_stack();
        client.run_burst(random);
        calm_bursts = faults == driver_counts().faults ? calm_bursts + 1 : 0;
      }
    }
    fail_nothing();
  }

  void storm() {
    const DriverCounts before = driver_counts();
    const std::uint64_t first = tally_.launches;
    tally_.completed = tally_.cancelled = tally_.batches = 0;
    // A fault can keep a program's kernels whole for good, so the first half has many programs. The second has one.
    std::uint64_t number = 0;
    const std::int64_t growth_of_many = heap_growth([&] {
      Session session(route_, *table_, device_, options_, number % 4 == 2 ? Threading::none : Threading::own_threads);
      stretch(session, ++number, first);
    });
    auto session = std::make_unique<Session>(route_, *table_, device_, options_, Threading::own_threads);
    const std::int64_t growth = std::max(growth_of_many, heap_growth([&] { stretch(*session, ++number, first); }));
    session = nullptr;
    expect_all_released();

    const std::uint64_t launches = tally_.launches - first;
    const DriverCounts after = driver_counts();
    fmt::print(
        "{}: {} launches, of which {} completed and {} were cancelled; {} enqueues, {} batches; {} faults; "
        "the heap grew by {} KiB\n",
        name(), launches, tally_.completed.load(), tally_.cancelled.load(), after.launches - before.launches,
        tally_.batches.load(), after.faults - before.faults, growth / 1024);
    if (plan_.launches >= least_launches_to_judge_heap && growth > most_heap_growth) give_up("memory is not flat");
    if (tally_.completed < launches / 2) give_up("most launches did not complete");
    if (after.launches - before.launches <= launches) give_up("next to nothing was sliced");
    if (after.faults == before.faults) give_up("no call was made to fail");
  }

  std::uint64_t stretches() const { return std::clamp<std::uint64_t>(plan_.launches / 1000, 3, 25); }

  /// Over stretches() steps, going by the median step: a driver takes 100 MB at once when it first has to compile.
  template <class Step>
  std::int64_t heap_growth(const Step& step) const {
    std::vector<std::int64_t> growths(static_cast<std::size_t>(stretches()));
    for (std::int64_t& growth : growths) {
      const std::int64_t before = heap_bytes();
      step();
      growth = heap_bytes() - before;
    }
    std::sort(growths.begin(), growths.end());
    return growths[growths.size() / 2] * static_cast<std::int64_t>(growths.size());
  }

  void stretch(Session& session, std::uint64_t number, std::uint64_t first_launch) {
    const std::uint64_t until_launches = first_launch + plan_.launches * number / (2 * stretches());
    const auto work = [&](std::uint64_t thread) {
      std::seed_seq seeds{plan_.seed, number, thread};
      Random random(seeds);
      Client client(session, tally_, has_out_of_order_ && thread % 4 == 3);
      while (tally_.launches < until_launches) {
        if (one_in(random, 2)) fail_next_entry_point(static_cast<unsigned>(pick(random, 8)));
        client.run_burst(random);
      }
    };
    std::vector<std::future<void>> threads;
    for (std::uint64_t thread = 0; thread < plan_.threads; ++thread) {
      threads.push_back(std::async(std::launch::async, work, thread));
    }
    for (std::future<void>& thread : threads) thread.get();
    fail_nothing();
  }

  const Plan plan_;
  const Route route_;
  cl_device_id device_;
  const bool has_out_of_order_;
  const DriverTable* table_ = &faulty_driver();
  Options options_;
  Tally tally_;
};

void soak(const Plan& plan) {
  cl_device_id device = find_device();
  fmt::print("Device: {}\n", query_text(driver().clGetDeviceInfo, device, CL_DEVICE_NAME));
  // Kept throughout, since PoCL drops its compiler with the last context.
  clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  use_driver(&faulty_driver());
  const testing::TemporaryFolder cache;  // Empty, so that the self-test runs and its calls are failed too.
  Soak(plan, Route::api, device, cache.path()).run();
  // Last and never destroyed, because the layer cannot be taken out, and keeps its callbacks.
  static Soak* const layered = new Soak(plan, Route::layer, device, cache.path());
  layered->run();
  fmt::print("No wrong result, hang or leak, after failures of {} entry points\n", driver_counts().failed_entry_points);
}

}  // namespace
}  // namespace clslice::soak

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // PoCL otherwise compiles the kernel again for each local size, and the memory that it keeps would pass for ours.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  clslice::soak::Plan plan;
  clslice::testing::read_counts(
      argc, argv,
      {{"launches", &plan.launches}, {"threads", &plan.threads}, {"sweeps", &plan.sweeps}, {"seed", &plan.seed}});
  try {
    clslice::soak::soak(plan);
  } catch (const std::exception& error) {
    clslice::soak::give_up(error.what());
  }
}
