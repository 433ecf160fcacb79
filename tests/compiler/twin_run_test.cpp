// Twins in slices against their programs whole, on a real driver.

#include <CL/opencl.hpp>

#include "compiler/fixture.hpp"
#include "facts/twin_argument.hpp"

namespace clslice::testing {
namespace {

/// In front of each source. A kernel `k` stores up to 16 values for each work-item, by PUT(index, value).
const std::string storing = R"(
#define ITEM ((get_global_id(2) * 16 + get_global_id(1)) * 32 + get_global_id(0))
#define PUT(index, value) out[ITEM * 16 + (index)] = (uint)(value)
)";
constexpr std::size_t stored_values = std::size_t{16} * 32 * 16 * 16;

// One local size, since PoCL compiles again for each.
const Geometry line{1, {3, 0, 0}, {28, 1, 1}, {2, 1, 1}};
const Geometry box{3, {5, 2, 7}, {10, 3, 4}, {2, 1, 1}};

class TwinRuns : public ::testing::Test {
 protected:
  bool is_on(const std::string& name) const {
    return cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().find(name) != std::string::npos;
  }

  cl::Program build(const std::string& source, const std::string& options) const {
    cl::Program program(context_, source);
    try {
      program.build(options.c_str());
    } catch (const cl::BuildError& error) {
      throw std::runtime_error(error.getBuildLog().front().second + source);
    }
    return program;
  }

  bool builds(const std::string& source, const std::string& options) const {
    try {
      build(source, options);
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  /// The question's source and options are also those of `original`.
  void expect_same(const cl::Program& original, Question question, const std::vector<Geometry>& launches) {
    Answer answer = ask_compiler(question);
    for (const auto& entry : answer.open_macros) {
      const std::string probe = "#ifndef " + entry.first + "\n#error\n#endif\nkernel void probe(void) {}";
      question.macros[entry.first].is_defined = builds(probe, "");
    }
    if (!answer.open_macros.empty()) answer = ask_compiler(question);
    ASSERT_THAT(answer.open_macros, IsEmpty());
    ASSERT_EQ(answer.facts.failure, "");
    const std::string& source = answer.facts.kernels.at("k").twin_source;
    ASSERT_NE(source, "");
    const cl::Program twin = build(source, answer.facts.twin_options);
    for (const Geometry& launch : launches) {
      const std::vector<cl_uint> whole = run(original, launch, launch.total_groups(), false);
      EXPECT_TRUE(run(original, launch, 3, false) != whole) << "this kernel would pass without a twin";
      for (const Count groups : {3, 11}) EXPECT_TRUE(run(twin, launch, groups, true) == whole) << source;
    }
  }

  void expect_same(const std::string& source, const std::string& options = "",
                   const std::vector<Geometry>& launches = {box}) {
    expect_same(build(storing + source, options), question_about(storing + source, options), launches);
  }

 private:
  static cl::NDRange range(unsigned dimensions, const Triple& sizes) {
    return dimensions == 1 ? cl::NDRange(sizes[0]) : cl::NDRange(sizes[0], sizes[1], sizes[2]);
  }

  std::vector<cl_uint> run(const cl::Program& program, const Geometry& launch, Count groups, bool is_twin) {
    std::vector<cl_uint> values(stored_values);
    const cl::Buffer out(context_, values.begin(), values.end(), false);
    cl::Kernel kernel(program, "k");
    kernel.setArg(0, out);
    for (Count position = 0; position < launch.total_groups();) {
      const Geometry slice = offset_slice(launch, position, groups);
      if (is_twin) kernel.setArg(1, twin_argument(launch, slice));
      queue_.enqueueNDRangeKernel(kernel, range(launch.dimensions, slice.offset),
                                  range(launch.dimensions, slice.global), range(launch.dimensions, slice.local));
      position += slice.total_groups();
    }
    queue_.enqueueReadBuffer(out, CL_TRUE, 0, values.size() * sizeof(cl_uint), values.data());
    return values;
  }

  cl::Context context_{CL_DEVICE_TYPE_ALL};
  cl::CommandQueue queue_{context_};
};

TEST_F(TwinRuns, EveryQueryInEveryDimension) {
  expect_same(R"(
kernel void k(global uint* out) {
  for (uint d = 0; d < 3; ++d) {
    PUT(d, get_group_id(d));
    PUT(3 + d, get_num_groups(d));
    PUT(6 + d, get_global_size(d));
    PUT(9 + d, get_global_offset(d));
  }
  PUT(12, get_work_dim() + 4 * get_local_size(0) + 16 * get_local_id(0));
  PUT(13, (get_group_id(0) - 20) / 3 + sizeof(get_group_id(0)));
  PUT(14, get_group_id(get_group_id(0) % 3));
})",
              "-cl-std=CL1.1", {line, box});
}

TEST_F(TwinRuns, DimensionsPastTheThird) {
  if (is_on("rusticl")) GTEST_SKIP() << "Mesa's drivers crash on a dimension past the third";
  expect_same(R"(
kernel void k(global uint* out) {
  uint d = get_global_id(0) % 5;
  PUT(0, get_group_id(0));
  if (d < 3) PUT(1, get_group_id(d) + get_global_size(d));
  if (PAST) PUT(2, get_group_id(d) + 16 * get_num_groups(d) + 256 * get_global_size(d) + 4096 * get_global_offset(d));
})",
              is_on("Oclgrind") ? "-DPAST=0" : "-DPAST=1");  // Oclgrind reports those as errors.
}

TEST_F(TwinRuns, LinearIds) {
  const std::string source = "kernel void k(global uint* out) { PUT(0, get_global_linear_id()); }";
  if (!is_on("Portable")) GTEST_SKIP() << "only PoCL has the function";
  expect_same(source, "-cl-std=CL3.0", {line, box});
}

TEST_F(TwinRuns, HelpersOfEveryShape) {
  expect_same(R"(
uint late(void);
uint bare() { return get_group_id(1); }
uint plain(uint x) { return x + 1; }
__attribute__((overloadable)) uint pick(int d) { return get_num_groups(d); }
__attribute__((overloadable)) uint pick(float x) { return 77; }
__attribute__((overloadable)) uint pick(long d, uint16 v) { return v.s1; }
uint one(uint), two(uint x) __attribute__((const));
static inline uint nested(
    void
) { uint inner(uint); return inner(late()) + bare(); }
uint late(void) { return get_global_size(0); }
uint inner(uint x) { return x + get_global_offset(2); }
uint one(uint x) { return x + get_group_id(2); }
uint two(uint x) { return x * 2; }
kernel void callee(global uint* out, uint index) { PUT(index, get_group_id(0)); }
kernel void k(global uint* out);
kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global uint* out) {
  struct { uint a[2]; } s = {{late(), plain(bare())}};
  PUT(0, s.a[0] + 100 * s.a[1]);
  PUT(1, pick(0) + pick(1.0f) + pick(0, (uint16)(get_group_id(0))));
  PUT(2, nested());
  PUT(3, two(one(1)));
  PUT(4, as_uint(as_float((uint)get_group_id(0))));
  callee(out, 5);
})");
}

TEST_F(TwinRuns, FloatingPointBitForBit) {
  expect_same(R"(
#define BLEND(a, b) a * b + M_PI_F
float loose(float x) { return BLEND(x, x) * x - FLT_EPSILON; }
#pragma OPENCL FP_CONTRACT OFF
float strict(float x) { return BLEND(x, x) * x - FLT_EPSILON; }
kernel void k(global uint* out) {
  local float shared[2];
  shared[get_local_id(0)] = 1.1f / (get_group_id(0) + 3 + get_global_id(1));
  barrier(CLK_LOCAL_MEM_FENCE);
  float x = shared[1 - get_local_id(0)];
  PUT(0, as_uint(loose(x)));
  PUT(1, as_uint(strict(x)));
})");
}

TEST_F(TwinRuns, MacrosThatGetPastAPrelude) {
  const TemporaryFolder folder;
  const std::string header = folder.write("early.h", "uint early(void) { return get_group_id(0); }\n");
  const std::string source = R"(
#ifndef get_global_size
#define Z 0
#else
#define Z 1
#endif
#undef get_group_id
#define JOIN(a, b) a##b
kernel void k(global uint* out) {
  PUT(0, get_group_id(0) + Z);
  PUT(1, JOIN(get_num, _groups)(0) + EXTRA);
})";
  int built = 0;
  for (const std::string& options : std::vector<std::string>{"-DEXTRA=0", "-DEXTRA=early() -include " + header,
                                                             "-DEXTRA=get_global_offset(0) -Dget_global_offset(d)=0",
                                                             "-DEXTRA=get_work_dim() -Dget_work_dim()=1"}) {
    if (!builds(storing + source, options)) continue;  // No driver takes them all.
    SCOPED_TRACE(options);
    expect_same(source, options);
    ++built;
  }
  EXPECT_GE(built, 1);
}

TEST_F(TwinRuns, LinkedUnits) {
  const std::string header = storing + R"(
typedef struct { uint group; uint groups; } Place;
static inline uint twice(uint x) { return 2 * x; }
Place place(uint d);
)";
  const std::vector<std::string> sources = {
      "kernel void k(global uint* out) { PUT(0, twice(place(0).group)); PUT(1, place(2).groups); }\n",
      "Place place(uint d) { Place p = {get_group_id(d), twice(get_num_groups(d))}; return p; }\n"};
  const std::string include = "#include \"shared.h\"\n";
  expect_same(build(header + sources[0] + sources[1], ""),
              link_of({include + sources[0], include + sources[1]}, header), {box});
}

}  // namespace
}  // namespace clslice::testing
