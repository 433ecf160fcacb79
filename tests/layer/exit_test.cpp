// Each of these runs in a process of its own, and leaves something for a global object's destructor to do.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <future>
#include <thread>

#include "below.hpp"
#include "fixture.hpp"

namespace {

constexpr int clean_exit = 7;

/// It is constructed before main, so its destructor runs after any exit handler of clslice's or the driver's.
struct GlobalObject {
  ~GlobalObject() {
    if (on_destruction) on_destruction();
  }
  std::function<void()> on_destruction;
} global_object;

class Exits : public LayerTest {
 protected:
  /// The first launch has the driver compile all that the second needs, since its compiler goes early in an exit.
  void start_long_launch(std::size_t groups, cl::Event* event = nullptr) {
    end_this_process_if_it_hangs();
    cl::Kernel idle(cl::Program(context, R"(kernel void idle(global uint* out) {
                      uint x = get_global_id(0) | 1;
                      for (uint i = 0; i < 1000; ++i) x = x * x + 2;
                      if (x == 0) out[0] = x; })",
                                true),
                    "idle");
    idle.setArg(0, buffer);
    queue.enqueueNDRangeKernel(idle, cl::NullRange, brief_groups * group_size, group_size);
    queue.finish();
    queue.enqueueNDRangeKernel(idle, cl::NullRange, groups * group_size, group_size, nullptr, event);
    queue.flush();
  }

  static constexpr std::size_t brief_groups = 2048;
  static constexpr std::size_t groups_for_an_hour = std::size_t{1} << 27U;
};

TEST_F(Exits, AGlobalDestructorMayWaitForTheLastLaunchsCallback) {
  const auto leave = [&] {
    std::promise<void> called;  // It outlives the destructors, since exit does not unwind the stack.
    cl::Event last;
    start_long_launch(brief_groups, &last);
    last.setCallback(
        CL_COMPLETE, [](cl_event, cl_int, void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); },
        &called);
    global_object.on_destruction = [&] {
      called.get_future().wait();
      std::_Exit(clean_exit);
    };
    std::exit(1);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(clean_exit), "");
}

TEST_F(Exits, AForkedChildThatReleasesAQueuePutsNoGateInIt) {
  const auto leave = [&] {
    start_long_launch(groups_for_an_hour);
    if (fork() == 0) {
      end_this_process_if_it_hangs();
      below::cut_off_driver();
      below::start_counting();
      queue = {};
      std::_Exit(below::counts().user_events == 0 ? clean_exit : 1);
    }
    int status = 0;
    wait(&status);
    std::_Exit(WIFEXITED(status) ? WEXITSTATUS(status) : 2);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(clean_exit), "");
}

TEST_F(Exits, AForkedChildsLaunchGoesToTheDriver) {
  const auto leave = [&] {
    launch(1).wait();
    if (fork() == 0) {
      end_this_process_if_it_hangs();
      below::cut_off_driver();
      below::start_counting();
      launch_without_event(2);
      std::_Exit(below::counts().launches == 1 ? clean_exit : 1);
    }
    int status = 0;
    wait(&status);
    std::_Exit(WIFEXITED(status) ? WEXITSTATUS(status) : 2);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(clean_exit), "");
}

TEST_F(Exits, ReleasingAGlobalQueueDoesNotRunTheRestOfItsLaunch) {
  const auto leave = [&] {
    start_long_launch(groups_for_an_hour);
    const std::size_t slices_so_far = seen().slices;
    if (!eventually([&] { return seen().slices > slices_so_far; })) std::_Exit(1);
    global_object.on_destruction = [&] {
      const std::size_t slices_at_exit = seen().slices;
      queue = {};
      std::this_thread::sleep_for(std::chrono::milliseconds(100));  // It gives a restarted engine the time to show.
      if (seen().slices != slices_at_exit) std::_Exit(2);
    };
    std::exit(clean_exit);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(clean_exit), "");
}

}  // namespace
