// What a program may rely on. These run with clslice and without it.

#include <atomic>
#include <future>
#include <thread>

#include "fixture.hpp"

namespace {

using Behaviour = LayerTest;

TEST_F(Behaviour, LaunchesKeepTheirOrderWithEachOtherAndWithTransfers) {
  Words expected = zeros;
  const cl::Buffer halfway = make_buffer();
  Words expected_halfway;
  for (cl_uint salt = 1; salt <= 12; ++salt) {
    launch(salt);
    expected = mixed(expected, salt);
    if (salt == 4) {
      queue.enqueueCopyBuffer(buffer, halfway, 0, 0, items * sizeof(cl_uint));
      expected_halfway = expected;
    } else if (salt == 8) {
      queue.enqueueFillBuffer(buffer, salt, 0, 64 * sizeof(cl_uint));
      std::fill_n(expected.begin(), 64, salt);
    }
  }
  auto* mapped =
      static_cast<cl_uint*>(queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, items * sizeof(cl_uint)));
  EXPECT_EQ(Words(mapped, mapped + items), expected);
  queue.enqueueUnmapMemObject(buffer, mapped);
  EXPECT_EQ(read(halfway), expected_halfway);
  expect_sliced(12);
}

TEST_F(Behaviour, EnqueueReturnsBeforeAUserEventThatIsSetLater) {
  cl::UserEvent later(context);
  const cl::Event first = launch(1, items, {later});
  const cl::Event second = launch(2);
  cl::Event marker;
  queue.enqueueMarkerWithWaitList(nullptr, &marker);
  queue.flush();
  EXPECT_GT(status_of(first), CL_RUNNING);
  EXPECT_GT(status_of(second), CL_RUNNING);
  EXPECT_GT(status_of(marker), CL_COMPLETE);

  later.setStatus(CL_COMPLETE);
  marker.wait();
  EXPECT_EQ(status_of(second), CL_COMPLETE);
  EXPECT_EQ(read(), mixed(mixed(zeros, 1), 2));
  expect_sliced(2);
}

TEST_F(Behaviour, AllThatALaunchUsesMayBeReleasedRightAfterIt) {
  cl::UserEvent later(context);
  std::promise<void> freed;
  cl::Event done;
  {
    const cl::Program copier(context, R"(kernel void copy(global const uint* from, global uint* to) {
      to[get_global_id(0)] = from[get_global_id(0)] + get_group_id(0); })",
                             true);
    cl::Kernel copy(copier, "copy");
    Words fives(items, 5);
    cl::Buffer from(context, CL_MEM_COPY_HOST_PTR, items * sizeof(cl_uint), fives.data());
    from.setDestructorCallback([](cl_mem, void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); },
                               &freed);
    const cl::CommandQueue own_queue(context);
    copy.setArg(0, from);
    copy.setArg(1, buffer);
    const std::vector<cl::Event> waits{later};
    own_queue.enqueueNDRangeKernel(copy, cl::NullRange, items, group_size, &waits, &done);
    copy.setArg(1, from);
    later.setStatus(CL_COMPLETE);  // Before the queue goes: a driver may finish it then.
  }
  done.wait();
  EXPECT_EQ(read().back(), 5 + items / group_size - 1);
  done = {};
  freed.get_future().wait();
  expect_sliced();
}

TEST_F(Behaviour, TheEventIsTheLaunchs) {
  const cl::Event first = launch(1);
  const cl::Event second = launch(2);
  second.wait();
  EXPECT_EQ(first.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_command_type{CL_COMMAND_NDRANGE_KERNEL});
  EXPECT_EQ(first.getInfo<CL_EVENT_COMMAND_QUEUE>()(), queue());
  EXPECT_EQ(status_of(first), CL_COMPLETE);
  if (is_on("llvmpipe")) return;  // Its times are all zero.

  const std::vector<cl_ulong> times = {
      first.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), first.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
      first.getProfilingInfo<CL_PROFILING_COMMAND_START>(),  first.getProfilingInfo<CL_PROFILING_COMMAND_END>(),
      second.getProfilingInfo<CL_PROFILING_COMMAND_START>(), second.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << testing::PrintToString(times);
  EXPECT_LT(times[2], times[3]);

  const cl::Event unprofiled = launch(cl::CommandQueue(context), kernel, buffer, 3);
  unprofiled.wait();
  cl_ulong time = 0;
  EXPECT_EQ(clGetEventProfilingInfo(unprofiled(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(Behaviour, ACallbackCanAskAboutAnEventThatWasReleased) {
  using Report = std::pair<cl_int, cl_command_type>;
  std::promise<Report> report;
  cl::UserEvent later(context);
  launch(1, items, {later})
      .setCallback(
          CL_COMPLETE,
          [](cl_event event, cl_int status, void* promise) {
            cl_command_type type = 0;
            clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
            static_cast<std::promise<Report>*>(promise)->set_value({status, type});
          },
          &report);
  later.setStatus(CL_COMPLETE);
  queue.finish();
  EXPECT_EQ(report.get_future().get(), Report(CL_COMPLETE, CL_COMMAND_NDRANGE_KERNEL));
}

TEST_F(Behaviour, WrongLaunchesGetTheDriversErrors) {
  const auto status = [&](cl_kernel code, cl_uint dimensions, std::size_t local) {
    const std::size_t global[] = {items, 1, 1, 1};
    const std::size_t locals[] = {local, 1, 1, 1};
    return clEnqueueNDRangeKernel(queue(), code, dimensions, nullptr, global, locals, 0, nullptr, nullptr);
  };
  EXPECT_EQ(status(kernel(), 1, group_size), CL_INVALID_KERNEL_ARGS);
  kernel.setArg(0, buffer);
  kernel.setArg(1, 1U);
  EXPECT_EQ(status(kernel(), 4, group_size), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(status(kernel(), 1, 7), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(read(), zeros);
  expect_sliced(0);
}

TEST_F(Behaviour, AnOutOfOrderQueueHoldsUpOnlyALaunchsDependants) {
  if (is_on("NVIDIA")) GTEST_SKIP() << "a user event holds up its whole queue, with clslice or without";
  if ((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) GTEST_SKIP();
  const cl::CommandQueue unordered(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl::Buffer other = make_buffer();
  cl::UserEvent later(context);
  const cl::Event blocked = launch(unordered, kernel, buffer, 1, items, {later});
  launch(unordered, kernel, buffer, 2, items, {blocked});
  launch(unordered, kernel, other, 3).wait();
  EXPECT_GT(status_of(blocked), CL_COMPLETE);

  later.setStatus(CL_COMPLETE);
  unordered.enqueueBarrierWithWaitList();
  launch(unordered, kernel, buffer, 4);
  unordered.finish();
  EXPECT_EQ(read(), mixed(mixed(mixed(zeros, 1), 2), 4));
  EXPECT_EQ(read(other), mixed(zeros, 3));
  expect_sliced(4);
}

TEST_F(Behaviour, ThreadsWithContextsOfTheirOwnDoNotMix) {
  const auto work = [&](cl_uint seed) {
    const cl::Context own(device);
    const cl::CommandQueue own_queue(own);
    cl::Kernel code = kernel_of(cl::Program(own, source, true));
    Words data(items);
    const cl::Buffer own_buffer(own, CL_MEM_COPY_HOST_PTR, items * sizeof(cl_uint), data.data());
    Words expected = data;
    for (cl_uint i = 0; i < 20; ++i) {
      const std::size_t count = i % 4 == 0 ? items : few_items;
      launch(own_queue, code, own_buffer, seed + i, count);
      expected = mixed(expected, seed + i, count);
    }
    own_queue.enqueueReadBuffer(own_buffer, CL_TRUE, 0, items * sizeof(cl_uint), data.data());
    return data == expected;
  };
  std::vector<std::future<bool>> results;
  for (cl_uint seed : {100, 200, 300}) results.push_back(std::async(std::launch::async, work, seed));
  for (auto& result : results) EXPECT_TRUE(result.get());
  expect_sliced(15);
}

TEST_F(Behaviour, QueuesOfTwoDevicesWaitForEachOther) {
  const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  if (device.getInfo<CL_DEVICE_PARTITION_MAX_SUB_DEVICES>() < 2) GTEST_SKIP();
  static std::vector<cl::Device> parts;  // PoCL's threads go on using a sub-device that has been released.
  device.createSubDevices(halves, &parts);
  context = cl::Context({parts[0], parts[1]});
  const cl::CommandQueue second(context, parts[1]);
  queue = cl::CommandQueue(context, parts[0]);
  kernel = kernel_of(cl::Program(context, source, true));
  buffer = make_buffer();
  launch(3, items, {launch(second, kernel, buffer, 2, items, {launch(1)})});
  EXPECT_EQ(read(), mixed(mixed(mixed(zeros, 1), 2), 3));
  expect_sliced(3);
}

TEST_F(Behaviour, ASubBufferIsAnArgumentLikeAnyOther) {
  constexpr std::size_t bytes = items * sizeof(cl_uint);
  cl::Buffer parent(context, CL_MEM_READ_WRITE, 2 * bytes);
  queue.enqueueFillBuffer(parent, 0U, 0, 2 * bytes);
  const cl_buffer_region region{bytes, bytes};
  launch(queue, kernel, parent.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region), 1);
  queue.enqueueCopyBuffer(parent, buffer, bytes, 0, bytes);
  EXPECT_EQ(read(), mixed(zeros, 1));
  EXPECT_EQ(read(parent), zeros);
  expect_sliced();
}

TEST_F(Behaviour, ALaunchStaysBetweenAcquiringAndReleasingGlObjects) {
  launch(1);
  ASSERT_EQ(clEnqueueAcquireGLObjects(queue(), 1, &buffer(), 0, nullptr, nullptr), CL_SUCCESS);
  launch(2);
  ASSERT_EQ(clEnqueueReleaseGLObjects(queue(), 1, &buffer(), 0, nullptr, nullptr), CL_SUCCESS);
  Words expected = mixed(Words(items, 7), 2);
  expected[0] = 9;
  EXPECT_EQ(read(), expected);
  expect_sliced(2);
}

TEST_F(Behaviour, AProgramMayExitWithLaunchesPending) {
  const auto leave = [&] {
    launch(1).wait();
    for (cl_uint salt = 0; salt < 200; ++salt) launch(salt);
    queue.flush();
    std::exit(7);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

TEST_F(Behaviour, AStaticDestructorMayWaitForItsQueue) {
  if (is_on("llvmpipe")) GTEST_SKIP() << "its own threads are gone by then";
  const auto leave = [&] {
    static const cl::CommandQueue* const watched = &queue;
    std::atexit([] { std::_Exit(clFinish((*watched)()) == CL_SUCCESS ? 7 : 1); });
    launch(1).wait();
    for (cl_uint salt = 0; salt < 50; ++salt) launch(salt);
    std::exit(1);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

}  // namespace
