// What the engine makes of a slice that meets the driver's watchdog.
#include "figures.hpp"

namespace clslice::sim {
namespace {

Setup with_silent_watchdog(Profile::Clock clock) {
  Setup setup;
  setup.hardware.job_timeout = setup.profile.watchdog = Duration(500);
  setup.hardware.kills_silently = setup.profile.watchdog_is_silent = true;
  setup.profile.clock = clock;
  return setup;
}

TEST(Watchdog, AKilledSliceFailsItsJobWhateverTheDriverSays) {
  const KernelCode one_endless_group{
      [](const Group& group, const ArgumentBytes&) { return Duration(group.id[0] == 3000 ? 6000 : 0.1); }};
  for (const Profile::Clock clock : {Profile::Clock::device, Profile::Clock::host}) {
    for (const bool is_silent : {false, true}) {
      sim::Setup setup = with_silent_watchdog(clock);
      setup.hardware.kills_silently = is_silent;
      setup.options.ascending = {{"k"}};
      Machine machine(setup);
      const Launched launch = machine.run(machine.add_kernel("k", one_endless_group), lasting(50));
      ASSERT_EQ(launch.job->status(), JobStatus::failed);
      EXPECT_EQ(launch.job->error()->code(), CL_OUT_OF_RESOURCES);
      EXPECT_CONTAINS(launch.job->error()->what(), "watchdog limit of 500 ms");
      EXPECT_EQ(launch.job->group_status({2000, 0, 0}), GroupStatus::finished);
      EXPECT_EQ(launch.job->group_status({3000, 0, 0}), GroupStatus::uncertain);
      EXPECT_EQ(launch.job->group_status({5000, 0, 0}), GroupStatus::not_run);
    }
  }
}

TEST(Watchdog, ASliceThatEndsBeforeOrWellAfterTheLimitStands) {
  for (const double time : {480, 600}) {
    sim::Setup setup = with_silent_watchdog(Profile::Clock::device);
    setup.hardware.job_timeout.reset();
    setup.options.budget = Duration(100);
    Machine machine(setup);
    EXPECT_EQ(machine.run(machine.add_kernel("k", uniform(Duration(time))), groups(1)).job->status(),
              JobStatus::completed);
    const auto speaks_of_it = [](const std::string& warning) { return warning.find("watchdog") != std::string::npos; };
    EXPECT_EQ(std::count_if(machine.warnings.begin(), machine.warnings.end(), speaks_of_it), time > 500 ? 1 : 0);
  }
}

TEST(Watchdog, OtherDriversAreTakenAtTheirWord) {
  Machine machine;  // Its profile guesses a limit of 500 ms.
  EXPECT_EQ(machine.run(machine.add_kernel("k", uniform(Duration(510))), groups(1)).job->status(),
            JobStatus::completed);
}

TEST(Watchdog, AStoppedProcessIsNotAKilledSlice) {
  Machine machine(with_silent_watchdog(Profile::Clock::host));
  const Launched launch = machine.submit(machine.add_kernel("k", uniform(Duration(3))), groups(160));
  machine.run_for(Duration(1));
  machine.suspend_for(Duration(510));
  machine.wait(launch);
  EXPECT_EQ(launch.job->status(), JobStatus::completed);
  EXPECT_LT(launch.job->statistics().longest_slice.count(), 20);
}

}  // namespace
}  // namespace clslice::sim
