#include "fixture.hpp"

namespace clslice::testing {
namespace {

constexpr const char* typed_source = R"(
  typedef struct { int a; float b; } Pair;
  typedef float real;
  typedef uint ufloat;
  kernel void optional(global float* out, global float* in, ufloat bits) { *out = in ? *in : bits; }
  kernel void numbers(global float* out, float f, uint u, long l, float2 v) { *out = f + u + l + v.y; }
  kernel void others(global float* out, Pair p, real r, local float* s) { *s = p.b; *out = *s + r; }
  kernel void picture(global float* out, read_only image2d_t in, sampler_t s) {
    *out = read_imagef(in, s, (int2)(0, 0)).x;
  })";

class ArgumentKinds : public DeviceTest {
 protected:
  struct Pair {
    cl_int a;
    cl_float b;
  };

  void SetUp() override {
    cl_uint space = 0;
    clGetKernelArgInfo(cl::Kernel(program, "numbers")(), 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                       nullptr);
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL) GTEST_SKIP() << "the driver does not say what a kernel declares";
  }

  std::function<void()> call(const char* name, const std::vector<Argument>& arguments) {
    return [=] { dispatcher().submit(queue, cl::Kernel(program, name), {}, 1, 1, arguments).wait(); };
  }

  const cl::Program program = compile(typed_source);
  const cl::Buffer out = zeros<float>(1);
  const cl_float2 floats{{0, 0.5F}};
  const cl_long wide = 4;
};

TEST_F(ArgumentKinds, IntegersAndFloatsAreToldApart) {
  expect_refused(call("numbers", {out, 2, 3U, wide, floats}), CL_INVALID_ARG_VALUE,
                 {"kernel 'numbers'", "argument 1 is an integer", "declares float"});
  expect_refused(call("numbers", {out, 2.0F, 3.0F, wide, floats}), CL_INVALID_ARG_VALUE, {"argument 2 is a floating"});
  expect_refused(call("numbers", {out, 2.0F, 3U, 4.0, floats}), CL_INVALID_ARG_VALUE, {"argument 3", "long"});
  expect_refused(call("numbers", {out, 2.0F, 3U, wide, cl_int2{}}), CL_INVALID_ARG_VALUE, {"argument 4", "float2"});
  expect_refused(call("numbers", {out, 2.0, 3U, wide, floats}), CL_INVALID_ARG_SIZE, {"argument 1", "8 bytes"});

  call("numbers", {out, 2.0F, 3, wide, floats})();  // The sign of an integer is not checked.
  EXPECT_THAT(download<float>(out), ElementsAre(9.5F));
  call("numbers", {out, std::numeric_limits<float>::denorm_min(), 3U, wide, std::array{0.0F, 1.0F}})();
  EXPECT_THAT(download<float>(out), ElementsAre(8.0F));
}

// A driver would take the number for a handle, and follow it.
TEST_F(ArgumentKinds, ValuesAndMemoryAreToldApart) {
  const cl::LocalSpaceArg local = cl::Local(sizeof(cl_mem));
  expect_refused(call("others", {std::size_t{7}, Pair{}, 1.0F, local}), CL_INVALID_ARG_VALUE, {"argument 0", "buffer"});
  expect_refused(call("others", {local, Pair{}, 1.0F, local}), CL_INVALID_ARG_VALUE, {"argument 0 is local memory"});
  expect_refused(call("others", {out, out, 1.0F, local}), CL_INVALID_ARG_VALUE, {"argument 1 is a buffer"});
  expect_refused(call("others", {out, Pair{}, 1.0F, out}), CL_INVALID_ARG_VALUE, {"argument 3", "local memory"});
  expect_refused(call("numbers", {out, 2.0F, 3U, out, floats}), CL_INVALID_ARG_VALUE, {"argument 3 is a buffer"});

  call("others", {out, Pair{1, 2}, 1.0F, local})();
  EXPECT_THAT(download<float>(out), ElementsAre(3.0F));
}

TEST_F(ArgumentKinds, NullIsABufferAndATypedefIsNotJudgedByItsName) {
  call("optional", {out, NULL, 3U})();  // NOLINT(modernize-use-nullptr): NULL is an integer, and programs pass it.
  EXPECT_THAT(download<float>(out), ElementsAre(3.0F));
}

TEST_F(ArgumentKinds, BuffersImagesAndSamplersAreToldApart) {
  const cl::ImageFormat format(CL_RGBA, CL_FLOAT);
  cl_float4 pixel{{5, 0, 0, 0}};
  const cl::Image2D image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, format, 1, 1, 0, &pixel);
  const cl::Image3D volume(context, CL_MEM_READ_ONLY, format, 2, 2, 2);
  const cl::Sampler sampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  expect_refused(call("picture", {out, out, sampler}), CL_INVALID_MEM_OBJECT, {"argument 1 is a buffer", "image2d_t"});
  expect_refused(call("picture", {out, volume, sampler}), CL_INVALID_MEM_OBJECT, {"is a 3D image", "pass a 2D image"});
  expect_refused(call("picture", {out, nullptr, sampler}), CL_INVALID_MEM_OBJECT, {"argument 1 is null"});
  expect_refused(call("picture", {image, image, sampler}), CL_INVALID_MEM_OBJECT, {"argument 0 is a 2D image"});
  expect_refused(call("picture", {sampler, image, sampler}), CL_INVALID_MEM_OBJECT, {"argument 0 is a sampler"});
  expect_refused(call("picture", {out, image, image}), CL_INVALID_SAMPLER, {"argument 2", "pass a sampler"});

  call("picture", {out, image, sampler})();
  EXPECT_THAT(download<float>(out), ElementsAre(5.0F));
}

using CompilersTypes = DeviceTest;

TEST_F(CompilersTypes, ServeWhereTheDriverTellsNone) {
  if (!has_compiler()) GTEST_SKIP() << "it needs the compiler";
  const cl::Program program(context, "typedef float real; kernel void k(global real* out, real x) { *out = x; }");
  program.build("-D PLAIN_BUILD");
  const cl::Buffer out = zeros<float>(1);
  const auto call = [&](const Argument& x) { submit(cl::Kernel(program, "k"), 1, {out, x}).wait(); };
  // The first may be accepted before the program has been read, and then fails.
  EXPECT_THAT([&] { call(2); }, ::testing::ThrowsMessage<Error>(HasSubstr("argument 1 is an integer")));
  expect_refused([&] { call(2); }, CL_INVALID_ARG_VALUE, {"declares float"});
  EXPECT_THAT(download<float>(out), ElementsAre(0.0F));
  call(2.0F);
  EXPECT_THAT(download<float>(out), ElementsAre(2.0F));
}

}  // namespace
}  // namespace clslice::testing
