#include "fixture.hpp"
#include "support/has_compiler.hpp"

namespace clslice::testing {
namespace {

class CArguments : public CApi {
 protected:
  CArguments() {
    kernel.setArg(0, result);
    kernel.setArg(1, 2.0F);
    kernel.setArg(2, image);
    kernel.setArg(3, cl_long{1});
  }

  static constexpr const char* source = R"(
    kernel void scale(global float* out, float factor, read_only image2d_t in, long offset) {
      *out = factor * get_image_width(in) + offset;
    })";

  cl::Kernel kernel{compile(source), "scale"};
  const cl::Buffer result = zeros<float>(1);
  const cl::Image2D image{context, CL_MEM_READ_ONLY, {CL_RGBA, CL_FLOAT}, 3, 1};
};

TEST_F(CArguments, ParametersAreDescribed) {
  const auto expect_parameter = [&](cl_uint index, int32_t kind, uint32_t bytes, const char* type) {
    clslice_parameter parameter{};
    EXPECT_OK(clslice_get_parameter(kernel(), index, &parameter, sizeof parameter));
    EXPECT_EQ(parameter.kind, kind);
    EXPECT_EQ(parameter.bytes, bytes);
    EXPECT_STREQ(parameter.type, type);
  };
  expect_parameter(0, CLSLICE_KIND_BUFFER, 0, "global float*");
  expect_parameter(1, CLSLICE_KIND_FLOAT, 4, "float");
  expect_parameter(2, CLSLICE_KIND_IMAGE, 0, "image2d_t");
  expect_parameter(3, CLSLICE_KIND_INTEGER, 8, "long");
  clslice_parameter unused{};
  expect_error(clslice_get_parameter(kernel(), 4, &unused, sizeof unused), CL_INVALID_ARG_INDEX, "takes 4");
}

TEST_F(CArguments, TheCompilerTellsWhatTheDriverDoesNot) {
  if (!has_compiler()) GTEST_SKIP() << "it needs the compiler";
  const cl::Program plain(context, R"(
    typedef struct { int a; } Box; typedef global const float* Floats; typedef unsigned long Count; enum Way { up };
    kernel void k(Floats a, local uchar4* b, constant Box* c, Box d, Count e, float3 f, enum Way g, signed char h,
                  write_only image2d_t i, sampler_t j, global half* l) {})");
  plain.build("-D PLAIN_BUILD");
  const cl::Kernel typed(plain, "k");
  std::string types;
  for (cl_uint index = 0; index < typed.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
    clslice_parameter parameter{};
    EXPECT_OK(clslice_get_parameter(typed(), index, &parameter, sizeof parameter));
    types += parameter.type + (':' + std::to_string(parameter.bytes)) + ' ';
  }
  EXPECT_EQ(types,
            "global float*:0 local uchar4*:0 constant struct*:0 struct:0 ulong:8 float3:16 int:4 char:1 image2d_t:0 "
            "sampler_t:0 global half*:0 ");
}

TEST_F(CArguments, TheEnqueueRefusesWhatTheBytesGiveAway) {
  for (const int integer : {2, -1, 1000000}) {
    kernel.setArg(1, integer);
    expect_error(enqueue(queue, kernel, 1), CL_INVALID_ARG_VALUE, ("the integer " + std::to_string(integer)).c_str());
  }
  for (const float number : {0.0F, -0.0F, FLT_MIN, -FLT_MAX, INFINITY, -INFINITY, NAN, -NAN, 2.0F}) {
    kernel.setArg(1, number);
    EXPECT_OK(enqueue(queue, kernel, 1));
  }
  kernel.setArg(3, result);
  expect_error(enqueue(queue, kernel, 1), CL_INVALID_ARG_VALUE, "argument 3 is a buffer");
  kernel.setArg(2, result);
  expect_error(enqueue(queue, kernel, 1), CL_INVALID_MEM_OBJECT, "argument 2 is a buffer");
  EXPECT_THAT(download<float>(result), Each(7.0F));
}

TEST_F(CArguments, AStatedKindIsCheckedAtOnceAndBelieved) {
  const int two = 2;
  const double real = 1;
  const float tiny = std::numeric_limits<float>::denorm_min();
  expect_error(clslice_set_kernel_arg(kernel(), 1, CLSLICE_KIND_INTEGER, 4, &two), CL_INVALID_ARG_VALUE, "an integer");
  expect_error(clslice_set_kernel_arg(kernel(), 3, CLSLICE_KIND_FLOAT, 8, &real), CL_INVALID_ARG_VALUE,
               "declares long");
  expect_error(clslice_set_kernel_arg(kernel(), 2, CLSLICE_KIND_UNKNOWN, sizeof(cl_mem), &result()),
               CL_INVALID_MEM_OBJECT, "pass a 2D image");
  expect_error(clslice_set_kernel_arg(kernel(), 1, 99, 4, &two), CLSLICE_BAD_INPUT, "99");
  EXPECT_OK(clslice_set_kernel_arg(kernel(), 1, CLSLICE_KIND_FLOAT, 4, &tiny));
  EXPECT_OK(enqueue(queue, kernel, 1));
  EXPECT_THAT(download<float>(result), Each(1.0F));
}

TEST_F(CArguments, OpenClsOwnEnqueueTakesWhatTheDriverTakes) {
  kernel.setArg(1, 2);
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, groups, 1, nullptr, &event);
  EXPECT_EQ(progress(event).is_job, 1);
  EXPECT_THAT(download<float>(result), Each(1.0F));
}

// PoCL takes an image for a buffer, and writes to its pixels.
TEST_F(CArguments, OpenClsOwnEnqueueSlicesAnImageForABuffer) {
  const cl::Image2D target(context, CL_MEM_READ_WRITE, {CL_RGBA, CL_FLOAT}, 3, 1);
  kernel.setArg(0, target);
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, groups, 1, nullptr, &event);
  EXPECT_OK(clslice_wait(event(), -1));
  EXPECT_GT(statistics(event).slices, 1U);
  expect_error(enqueue(queue, kernel, 1), CL_INVALID_MEM_OBJECT, "argument 0 is a 2D image");
}

// Of the wrong handles, a buffer for a sampler is the one that PoCL survives.
TEST_F(CArguments, AWrongHandleNeverReachesOurThread) {
  cl::Kernel sampling(compile("kernel void k(sampler_t s) {}"), "k");
  sampling.setArg(0, result);
  cl::Event event;
  queue.enqueueNDRangeKernel(sampling, cl::NullRange, groups, 1, nullptr, &event);
  EXPECT_EQ(progress(event).is_job, 0);
  EXPECT_THAT(clslice_next_warning(), HasSubstr("argument 0 is a buffer"));
  queue.finish();
}

// The launch fails or goes to the driver, by whether its program has been read at the enqueue.
TEST_F(CArguments, NorDoesOneThatOnlyTheCompilerSees) {
  if (!has_compiler()) GTEST_SKIP() << "it needs the compiler";
  const cl::Program plain(context, "kernel void k(sampler_t s) {}");
  plain.build("-D PLAIN_BUILD");
  cl::Kernel late(plain, "k");
  late.setArg(0, result);
  cl::Event event;
  queue.enqueueNDRangeKernel(late, cl::NullRange, groups, 1, nullptr, &event);
  clslice_wait(event(), -1);
  EXPECT_EQ(statistics(event).slices, 0U);
  EXPECT_THAT(clslice_next_warning(), HasSubstr("argument 0 is a buffer"));
}

TEST_F(CApi, BuildErrorsKeepTheirLinesBehindTheResumableHeader) {
  EXPECT_EQ(clslice_resumable_header(), resumable_header());
  EXPECT_THAT([&] { compile(resumable_header() + "kernel void k() {\n\n  undeclared = 1;\n}"); },
              ::testing::ThrowsMessage<Error>(HasSubstr(":3:3:")));
}

}  // namespace
}  // namespace clslice::testing
