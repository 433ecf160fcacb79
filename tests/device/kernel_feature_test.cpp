// What kernels use besides their ids, and each kind of argument.

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using KernelFeatures = DeviceTest;

TEST_F(KernelFeatures, LocalMemoryBarriersAndAtomics) {
  const cl::Kernel kernel(compile(R"(
    kernel void reduce(global const uint* in, global uint* sums, global uint* total, local uint* scratch) {
      local uint arrivals;
      const size_t me = get_local_id(0);
      if (me == 0) arrivals = 0;
      scratch[me] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&arrivals);
      for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (me < step) scratch[me] += scratch[me + step];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      if (me == 0) {
        sums[get_group_id(0)] = scratch[0];
        atomic_add(total, arrivals);
      }
    })"),
                          "reduce");
  const cl::Buffer in = upload(tabulate(176, [](std::size_t i) { return i; }));
  for (const Argument& scratch : {Argument(cl::Local(64)), Argument::local(64)}) {
    const cl::Buffer sums = zeros(11);
    const cl::Buffer total = zeros(1);
    expect_sliced(dispatcher().submit(queue, kernel, {}, 176, 16, {in, sums, total, scratch}));
    EXPECT_EQ(download(sums), tabulate(11, [](std::size_t group) { return 256 * group + 120; }));
    EXPECT_THAT(download(total), ElementsAre(176));
  }
}

TEST_F(KernelFeatures, RequiredGroupSizeGivenOrNot) {
  const cl::Kernel kernel(compile(R"(
    __attribute__((reqd_work_group_size(4, 2, 1))) kernel void tile(global uint* out) {
      out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 100 * get_group_id(1) + get_group_id(0);
    })"),
                          "tile");
  for (const Extent& local : {Extent{4, 2}, Extent{}}) {
    const cl::Buffer out = zeros(120);
    expect_sliced(dispatcher().submit(queue, kernel, {}, {20, 6}, local, {out}));
    EXPECT_EQ(download(out), tabulate(120, [](std::size_t i) { return 100 * (i / 40) + i % 20 / 4; }));
  }
  expect_refused(
      [&] {
        dispatcher().submit(queue, kernel, {}, {20, 6}, {2, 2}, {zeros(120)});
      },
      CL_INVALID_WORK_GROUP_SIZE, {"requires 4 x 2 x 1"});
}

TEST_F(KernelFeatures, ImagesAndSamplers) {
  if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) GTEST_SKIP() << "the device has no images";
  const cl::Kernel kernel(compile(R"(
    kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imageui(out, at, read_imageui(in, sampler, at + (int2)(1, 0)) + (uint)get_group_id(1));
    })"),
                          "shift");
  constexpr std::size_t width = 12;
  constexpr std::size_t height = 5;
  Values pixels = tabulate(4 * width * height, [](std::size_t i) { return 10 * i; });
  const cl::ImageFormat format(CL_RGBA, CL_UNSIGNED_INT32);
  const cl::Image2D out(context, CL_MEM_WRITE_ONLY, format, width, height);

  // The input and the sampler are released as soon as they are submitted.
  const Job job = dispatcher().submit(
      queue, kernel, {}, {width, height}, {4, 1},
      {cl::Image2D(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, format, width, height, 0, pixels.data()),
       cl::Sampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST), out});
  queue.enqueueReadImage(out, CL_TRUE, {0, 0, 0}, {width, height, 1}, 0, 0, pixels.data());
  expect_sliced(job);
  EXPECT_EQ(pixels, tabulate(pixels.size(), [](std::size_t i) {
              const bool is_at_edge = i / 4 % width == width - 1;
              return 10 * (is_at_edge ? i : i + 4) + i / 4 / width;
            }));
}

TEST_F(KernelFeatures, ValuesOfEverySizeAndANullBuffer) {
  const cl::Kernel kernel(compile(R"(
    typedef struct { uint a; uint b[3]; } Record;
    constant uint table[2] = {1000, 2000};
    kernel void mix_all(global uint* out, uchar c, ulong l, float f, uint4 v, Record r, constant uint* k,
                        global uint* none) {
      const uint sum = c + (uint)(l >> 32) + (uint)f + v.w + r.b[2] + k[1] + (none == 0 ? 0 : 5);
      out[get_global_id(0)] = sum + table[get_group_id(0) % 2];
    })"),
                          "mix_all");
  struct Record {
    cl_uint a;
    std::array<cl_uint, 3> b;
  };
  const cl::Buffer out = zeros(28);
  expect_sliced(submit(kernel, 7,
                       {out, cl_uchar{1}, cl_ulong{2} << 32U, 4.5F, cl_uint4{{0, 0, 0, 8}}, Record{0, {0, 0, 16}},
                        upload(Values{0, 32}), nullptr}));
  EXPECT_EQ(download(out), tabulate(28, [](std::size_t i) { return i / 4 % 2 == 0 ? 1063 : 2063; }));
}

TEST_F(KernelFeatures, RawHandles) {
  const cl::Kernel kernel = basic_kernel("visit");
  const cl::Buffer out = zeros(7);
  const Job first = dispatcher().submit(queue(), kernel(), {}, 28, 4, {out()});
  const Job second = dispatcher().submit(queue(), kernel(), {}, 28, 4, {out()}, std::vector{first.raw_event()});
  cl_event end = second.raw_event();
  EXPECT_THAT(download(out), Each(2U));
  EXPECT_EQ(clWaitForEvents(1, &end), CL_SUCCESS);
  expect_sliced(second);
}

TEST_F(KernelFeatures, TheCallersKernelKeepsItsArguments) {
  cl::Kernel kernel = basic_kernel("append");
  const cl::Buffer theirs = zeros(7);
  const cl::Buffer ours = zeros(7);
  kernel.setArg(0, theirs);
  kernel.setArg(1, 5U);
  expect_sliced(submit(kernel, 7, {ours, 8U}));
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, 28, group_items);
  EXPECT_THAT(download(theirs), Each(5U));
  EXPECT_THAT(download(ours), Each(8U));
}

}  // namespace
}  // namespace clslice::testing
