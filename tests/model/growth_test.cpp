// What must stay bounded, or grow no faster than the work.
#include "driver/programs.hpp"
#include "figures.hpp"

namespace clslice::sim {
namespace {

TEST(Growth, AnOutOfOrderQueueCostsAsManyDriverCallsForEachLaunchHoweverDeep) {
  const auto calls_for = [](int launches) {
    Machine machine;
    cl_kernel kernel = machine.add_kernel("k", uniform(Duration(0.01)));
    cl_command_queue queue = machine.add_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    std::vector<Launched> all;
    for (int i = 0; i < launches; ++i) all.push_back(machine.submit(kernel, groups(1), {}, queue));
    for (const Launched& launch : all) machine.wait(launch);
    return static_cast<double>(machine.driver.calls);
  };
  EXPECT_LE(calls_for(600), 1.2 * 3 * calls_for(200));
}

TEST(Growth, TheApiKeepsOnlyItsMostRecentPrograms) {
  Machine machine;
  machine.driver.kernels["k"] = quick_kernel();
  const auto live_after = [&](std::size_t programs) {
    for (std::size_t i = 0; i < programs; ++i) {
      const ProgramHandle program = program_from_source(machine.context(), "kernel void k(global uint* runs);");
      check(driver().clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "a build");
      machine.run(make_kernel(program.get(), "k").get(), groups(1));
    }
    return machine.driver.objects.live();
  };
  const std::size_t with_one = live_after(1);
  const std::size_t when_full = live_after(RecentPrograms::most_programs - 1);
  EXPECT_GT(when_full, with_one);
  EXPECT_EQ(live_after(20), when_full);
}

}  // namespace
}  // namespace clslice::sim
