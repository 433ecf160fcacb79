// A callback may drop the last reference to its Dispatcher. Each test is a process of its own, since a fault aborts.

#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

class LastReference : public DeviceTest {
 protected:
  LastReference() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  [[noreturn]] void drop_it_in_a_callback(Threading threading) {
    constexpr unsigned seconds_to_a_hang = 120;
    constexpr std::size_t groups = 30;
    alarm(seconds_to_a_hang);
    auto owner = std::make_shared<Dispatcher>(forcing_options(), threading);
    const std::weak_ptr<Dispatcher> observer = owner;
    const cl::CommandQueue other_queue(context);
    const cl::Buffer data = zeros(groups);
    const auto append = [&](const cl::CommandQueue& on, cl_uint digit, const WaitList& waits) {
      return owner->submit(on, basic_kernel("append"), {}, groups * group_items, group_items, {data, digit}, waits);
    };
    cl::UserEvent later(context);
    const Job first = append(queue, 1, {later});
    const Job second = append(queue, 2, {});
    const Job third = append(other_queue, 3, {second.event()});
    first.on_end([&owner](const Job&) { owner.reset(); });
    later.setStatus(CL_COMPLETE);

    for (const Job& job : {first, second, third}) expect_sliced(job);
    EXPECT_TRUE(observer.expired());
    EXPECT_THAT(download(data), Each(123U));
    std::_Exit(HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
  }
};

TEST_F(LastReference, MayGoOnTheDispatchersThread) {
  REQUIRE_ASYNCHRONY();
  EXPECT_EXIT(drop_it_in_a_callback(Threading::own_threads), ::testing::ExitedWithCode(EXIT_SUCCESS), "");
}

TEST_F(LastReference, MayGoInsideAWaitWithoutThreads) {
  REQUIRE_ASYNCHRONY();
  EXPECT_EXIT(drop_it_in_a_callback(Threading::none), ::testing::ExitedWithCode(EXIT_SUCCESS), "");
}

}  // namespace
}  // namespace clslice::testing
