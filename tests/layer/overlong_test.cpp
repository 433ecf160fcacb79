#include <thread>

#include "fixture.hpp"

namespace {

using OverlongSlices = LayerTest;

TEST_F(OverlongSlices, LetAnotherQueuesKernelThrough) {
  if (is_on("NVIDIA")) GTEST_SKIP() << "it has no fine-grained shared virtual memory";
  if (device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() < 2) GTEST_SKIP() << "two kernels must run at once";
  const cl::Program flags(context, R"(
    kernel void await(volatile global uint* words) {
      words[0] = 1;
      while (words[1] == 0) {}
    }
    kernel void signal(volatile global uint* words) { words[1] = 1; })",
                          true);
  // A driver may order kernels that share a buffer, but does not look at shared virtual memory.
  constexpr cl_mem_flags fine_grained = 1U << 10;
  void* const shared = entry_point<void*(cl_context, cl_mem_flags, std::size_t, cl_uint)>("clSVMAlloc")(
      context(), CL_MEM_READ_WRITE | fine_grained, 2 * sizeof(cl_uint), 0);
  ASSERT_NE(shared, nullptr);
  volatile cl_uint& has_started = static_cast<cl_uint*>(shared)[0];
  volatile cl_uint& flag = static_cast<cl_uint*>(shared)[1];
  has_started = 0;
  flag = 0;
  const auto start = [&](const cl::CommandQueue& on, const char* name) {
    const cl::Kernel code(flags, name);
    EXPECT_EQ(entry_point<cl_int(cl_kernel, cl_uint, const void*)>("clSetKernelArgSVMPointer")(code(), 0, shared),
              CL_SUCCESS);
    on.enqueueNDRangeKernel(code, cl::NullRange, 1, 1);
    on.flush();
  };

  const cl::CommandQueue other(context);
  start(queue, "await");
  EXPECT_TRUE(eventually([&] { return has_started == 1; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));  // By then the arbiter takes the process for hung.
  start(other, "signal");
  EXPECT_TRUE(eventually([&] { return flag == 1; }));
  flag = 1;  // If the other kernel never ran, this ends the first.
  other.finish();
  queue.finish();
  entry_point<void(cl_context, void*)>("clSVMFree")(context(), shared);
}

}  // namespace
