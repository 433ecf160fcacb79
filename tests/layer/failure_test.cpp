#include <dlfcn.h>

#include <future>

#include "fixture.hpp"

namespace {

class Failures : public LayerTest {
 protected:
  /// Its third slice fails.
  cl::Event failing_launch() {
    launch(1).wait();  // The self-test is over by now.
    void* below = dlopen(std::getenv("OPENCL_LAYERS"), RTLD_LAZY | RTLD_NOLOAD);
    reinterpret_cast<void (*)(int)>(dlsym(below, "fail_enqueue_after"))(2);
    return launch(1);
  }
};

TEST_F(Failures, AFailedSliceFailsTheLaunchsEventWithAWarning) {
  cl::Event event = failing_launch();
  std::promise<cl_int> told;
  event.setCallback(
      CL_COMPLETE,
      [](cl_event, cl_int status, void* promise) { static_cast<std::promise<cl_int>*>(promise)->set_value(status); },
      &told);
  EXPECT_EQ(clWaitForEvents(1, &event()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(told.get_future().get(), CL_OUT_OF_RESOURCES);
  ASSERT_EQ(seen().warnings.size(), 1U);
  EXPECT_NE(seen().warnings[0].find("kernel 'mix_in' failed with"), std::string::npos);
}

TEST_F(Failures, TheNextBlockingCallReportsItOnce) {
  failing_launch();
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
  failing_launch();
  EXPECT_THROW(read(), cl::Error);
  failing_launch();
  EXPECT_THROW(queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(cl_uint)), cl::Error);
}

TEST_F(Failures, ALaunchBehindAFailedUserEventDoesNotRun) {
  cl::UserEvent later(context);
  const cl::Event event = launch(cl::CommandQueue(context), kernel, buffer, 1, items, {later});
  later.setStatus(-1);
  clWaitForEvents(1, &event());
  EXPECT_LT(status_of(event), CL_COMPLETE);
  EXPECT_EQ(read(), zeros);
  expect_sliced(0);
}

}  // namespace
