#include "fixture.hpp"

namespace {

using SharedMemory = LayerTest;

TEST_F(SharedMemory, APointerIsAnArgumentLikeAnyOther) {
  constexpr std::size_t bytes = items * sizeof(cl_uint);
  using Copy = cl_int(cl_command_queue, cl_bool, void*, const void*, std::size_t, cl_uint, const cl_event*, cl_event*);
  auto* const copy = entry_point<Copy>("clEnqueueSVMMemcpy");
  void* shared = entry_point<void*(cl_context, cl_mem_flags, std::size_t, cl_uint)>("clSVMAlloc")(
      context(), CL_MEM_READ_WRITE, bytes, 0);
  ASSERT_NE(shared, nullptr);
  ASSERT_EQ(copy(queue(), CL_FALSE, shared, zeros.data(), bytes, 0, nullptr, nullptr), CL_SUCCESS);
  ASSERT_EQ(entry_point<cl_int(cl_kernel, cl_uint, const void*)>("clSetKernelArgSVMPointer")(kernel(), 0, shared),
            CL_SUCCESS);
  kernel.setArg(1, 4U);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group_size);
  kernel.setArg(0, buffer);

  Words result(items);
  ASSERT_EQ(copy(queue(), CL_TRUE, result.data(), shared, bytes, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(result, mixed(zeros, 4));
  entry_point<void(cl_context, void*)>("clSVMFree")(context(), shared);
  expect_sliced();
}

}  // namespace
