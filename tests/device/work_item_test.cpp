// Every work-item function, in every work-item: sliced against the specification, and against the driver's whole
// launch.

#include <array>
#include <limits>
#include <random>

#include "fixture.hpp"
#include "spy.hpp"

namespace clslice::testing {
namespace {

// The record of one work-item has these functions for each of `asked_dimensions`, and then the three scalars.
constexpr std::array<const char*, 8> functions = {"global_id",  "group_id",   "local_id",      "global_size",
                                                  "num_groups", "local_size", "global_offset", "enqueued_local_size"};
constexpr std::array<const char*, 3> scalars = {"work_dim", "global_linear_id", "local_linear_id"};
constexpr std::size_t asked_dimensions = 3;
constexpr std::size_t record_size = functions.size() * asked_dimensions + scalars.size();

constexpr const char* record_source = R"(/* watched */
  #ifndef MODERN
  #define get_enqueued_local_size(d) 0
  #define get_local_linear_id() 0
  #endif
  kernel void record(global ulong* out, global uint* visits, uint items) {
    size_t item = 0;
    for (int d = 2; d >= 0; --d) item = item * get_global_size(d) + (get_global_id(d) - get_global_offset(d));
    if (item >= items) return;
    atomic_inc(visits + item);
    out += item * 27;
    for (uint d = 0; d < 3; ++d) {
      *out++ = get_global_id(d);
      *out++ = get_group_id(d);
      *out++ = get_local_id(d);
      *out++ = get_global_size(d);
      *out++ = get_num_groups(d);
      *out++ = get_local_size(d);
      *out++ = get_global_offset(d);
      *out++ = get_enqueued_local_size(d);
    }
    *out++ = get_work_dim();
  #ifdef MODERN
    *out = get_global_linear_id();
  #endif
    *++out = get_local_linear_id();
  })";

using Sizes = std::vector<std::size_t>;
using Records = std::vector<cl_ulong>;

struct Shape {
  Sizes offset;
  Sizes global;
  Sizes local;

  std::size_t items() const {
    std::size_t product = 1;
    for (const std::size_t size : global) product *= size;
    return product;
  }
};

cl::NDRange to_range(const Sizes& sizes) {
  if (sizes.empty()) return cl::NullRange;
  if (sizes.size() == 1) return {sizes[0]};
  return sizes.size() == 2 ? cl::NDRange(sizes[0], sizes[1]) : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

Records specified_records(Shape shape, bool is_modern) {
  const std::size_t dimensions = shape.global.size();
  shape.offset.resize(3, 0);
  shape.global.resize(3, 1);
  shape.local.resize(3, 1);
  Records records;
  for (std::size_t item = 0; item < shape.items(); ++item) {
    std::size_t rest = item;
    std::size_t local_linear_id = 0;
    std::size_t stride = 1;
    for (std::size_t d = 0; d < 3; rest /= shape.global[d++]) {
      const std::size_t global = shape.global[d];
      const std::size_t local = shape.local[d];
      const std::size_t at = rest % global;
      const std::size_t own_size = std::min(local, global - at / local * local);
      records.insert(records.end(), {shape.offset[d] + at, at / local, at % local, global, (global + local - 1) / local,
                                     own_size, shape.offset[d], is_modern ? local : 0});
      local_linear_id += at % local * stride;
      stride *= own_size;
    }
    records.insert(records.end(), {dimensions, is_modern ? item : 0, is_modern ? local_linear_id : 0});
  }
  return records;
}

/// Empty if there is no difference.
std::string first_difference(const Records& found, const Records& wanted) {
  const auto at =
      static_cast<std::size_t>(std::mismatch(found.begin(), found.end(), wanted.begin()).first - found.begin());
  if (at == found.size()) return "";
  const std::size_t dimension = at % record_size / functions.size();
  const std::size_t index = at % record_size % functions.size();
  const std::string call =
      dimension < asked_dimensions ? functions.at(index) + ("(" + std::to_string(dimension) + ")") : scalars.at(index);
  return "get_" + call + " is " + std::to_string(found[at]) + " and not " + std::to_string(wanted[at]) + " in item " +
         std::to_string(at / record_size);
}

class WorkItems : public DeviceTest {
 protected:
  void use_modern_language() {
    is_modern_ = true;
    kernel_ = cl::Kernel(compile(record_source, "-cl-std=CL2.0 -DMODERN"), "record");
  }

  bool has_modern_language() const {
    try {
      compile("kernel void k(global int* out) { *out = get_global_linear_id() + get_enqueued_local_size(0); }",
              "-cl-std=CL2.0");
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  Records sliced(const Shape& shape, std::uint64_t most_groups = slice_groups) {
    const cl::Buffer out = zeros<cl_ulong>(shape.items() * record_size);
    const cl::Buffer visits = zeros(shape.items());
    expect_sliced(dispatcher().submit(queue, kernel(), to_range(shape.offset), to_range(shape.global),
                                      to_range(shape.local), {out, visits, static_cast<cl_uint>(shape.items())}),
                  most_groups);
    EXPECT_THAT(download(visits), Each(1U));
    return download<cl_ulong>(out);
  }

  Records whole(const Shape& shape) {
    const cl::Buffer out = zeros<cl_ulong>(shape.items() * record_size);
    const cl::Buffer visits = zeros(shape.items());
    kernel().setArg(0, out);
    kernel().setArg(1, visits);
    kernel().setArg(2, static_cast<cl_uint>(shape.items()));
    queue.enqueueNDRangeKernel(kernel(), to_range(shape.offset), to_range(shape.global), to_range(shape.local));
    return download<cl_ulong>(out);
  }

  void expect_as_specified(const Shape& shape) {
    SCOPED_TRACE(::testing::PrintToString(std::vector{shape.offset, shape.global, shape.local}));
    EXPECT_EQ(first_difference(sliced(shape), specified_records(shape, is_modern_)), "");
  }

  void expect_as_whole(const Shape& shape) {
    SCOPED_TRACE(::testing::PrintToString(std::vector{shape.offset, shape.global, shape.local}));
    const Records records = sliced(shape);
    EXPECT_EQ(first_difference(records, whole(shape)), "") << "against the whole launch";
    EXPECT_EQ(first_difference(records, specified_records(shape, is_modern_)), "") << "against the specification";
  }

 private:
  cl::Kernel& kernel() {
    if (kernel_() == nullptr) kernel_ = cl::Kernel(compile(record_source), "record");
    return kernel_;
  }

  bool is_modern_ = false;
  cl::Kernel kernel_;
};

// PoCL compiles a kernel for each local size, so these tests vary everything else.

TEST_F(WorkItems, MatchInOneTwoAndThreeDimensions) {
  expect_as_whole({{}, {44}, {4}});
  expect_as_whole({{}, {20, 7}, {4, 1}});
  expect_as_whole({{}, {4, 1, 11}, {4, 1, 1}});
  expect_as_whole({{}, {10, 6, 14}, {2, 3, 2}});
  expect_as_whole({{}, {2, 15, 4}, {2, 3, 2}});
}

TEST_F(WorkItems, MatchWhenSlicesSampleTheRange) {
  Options options = forcing_options();
  options.max_groups = 512;  // A whole round of the stripes, on a small device.
  restart(options);
  const std::size_t rows = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() >= 32 ? 230 : 47;
  for (const Shape& shape : {Shape{{}, {37 * rows}, {1}}, Shape{{}, {37, rows}, {1, 1}}}) {
    // No slice comes near this budget, so each repeat has half the stripes of the last.
    const auto specified = specified_records(shape, false);
    for (int repeat = 0; repeat < 9; ++repeat) EXPECT_EQ(first_difference(sliced(shape, 512), specified), "") << repeat;
  }
}

TEST_F(WorkItems, MatchWithAnOffset) {
  expect_as_whole({{0}, {44}, {4}});
  expect_as_whole({{7}, {44}, {4}});
  expect_as_whole({{5, 1000}, {20, 7}, {4, 1}});
  expect_as_whole({{1, 0, 333}, {8, 5, 3}, {4, 1, 1}});
}

// Not against the whole launch: there PoCL loses the high bits of an offset above 65535, and NVIDIA those above 2^31.
TEST_F(WorkItems, AreRightWithALargeOffset) {
  constexpr std::size_t most_32 = std::numeric_limits<std::uint32_t>::max();
  expect_as_specified({{5'000'000}, {44}, {4}});
  expect_as_specified({{most_32 / 2 - 20}, {44}, {4}});
  expect_as_specified({{most_32 - 44}, {44}, {4}});
  expect_as_specified({{most_32 - 8, most_32 / 2, most_32 - 1000}, {8, 5, 3}, {4, 1, 1}});
  if (sizeof(std::size_t) > 4 && device.getInfo<CL_DEVICE_ADDRESS_BITS>() > 32) {
    expect_as_specified({{most_32 * 1000, most_32 - 2}, {20, 7}, {4, 1}});
  }
}

TEST_F(WorkItems, AgreeOnOneLocalSizeWhenNoneIsGiven) {
  for (Shape shape : {Shape{{}, {1280}, {}}, Shape{{}, {1031}, {}}, Shape{{3, 9}, {48, 35}, {}}}) {
    const Records records = sliced(shape);
    constexpr std::size_t local_size_index = 5;
    for (std::size_t d = 0; d < shape.global.size(); ++d) {
      shape.local.push_back(static_cast<std::size_t>(records[d * functions.size() + local_size_index]));
      ASSERT_NE(shape.local[d], 0U);
      EXPECT_EQ(shape.global[d] % shape.local[d], 0U);
    }
    EXPECT_EQ(first_difference(records, specified_records(shape, false)), "");
  }
}

TEST_F(WorkItems, MatchInOpenClC2) {
  if (!has_modern_language()) GTEST_SKIP() << "the driver has no OpenCL C 2.0";
  use_modern_language();
  expect_as_whole({{}, {44}, {4}});
  expect_as_whole({{2, 30, 1}, {10, 6, 14}, {2, 3, 2}});
}

TEST_F(WorkItems, MatchInNonUniformGroups) {
  if (!has_modern_language()) GTEST_SKIP() << "the driver has no OpenCL C 2.0";
  use_modern_language();
  try {
    whole({{}, {45}, {4}});
  } catch (const cl::Error&) {
    expect_refused([&] { sliced({{}, {45}, {4}}); }, CL_INVALID_WORK_GROUP_SIZE, {"not a multiple"});
    GTEST_SKIP() << "the driver has no non-uniform groups";
  }
  expect_as_whole({{}, {45}, {4}});
  expect_as_whole({{9}, {47}, {4}});
  expect_as_whole({{}, {3, 23}, {4, 2}});
  for (std::size_t edges = 1; edges < 8; ++edges) {
    expect_as_whole({{edges, 0, 5}, {10 + (edges & 1U), 6 + (edges & 2U), 8 + edges / 4}, {2, 3, 2}});
  }
}

TEST_F(WorkItems, NeedFewTwinsForTwoHundredShapes) {
  const int before = spy::watched_sources();
  std::mt19937 random(1);
  for (std::size_t launch = 0; launch < 200; ++launch) {
    const std::size_t dimensions = 1 + launch % 3;
    Shape shape{{}, {4 * (4 + random() % 8)}, {4}};
    while (shape.global.size() < dimensions) {
      shape.global.push_back(1 + random() % 3);
      shape.local.push_back(1);
    }
    while (launch % 2 == 0 && shape.offset.size() < dimensions) shape.offset.push_back(random() % 1000);
    expect_as_specified(shape);
  }
  // The original, the twin for no offset, and at most two for offsets in each number of dimensions.
  EXPECT_LE(spy::watched_sources() - before, 8);
}

TEST_F(WorkItems, MatchPastTheThirdDimension) {
  if (quirks.crashes_on_rare_code) GTEST_SKIP() << "the driver crashes on such a dimension";
  cl::Kernel kernel(compile(R"(
    kernel void beyond(global uint* out) {
      out += get_group_id(0) * 4;
      if (get_local_id(0) != 0) return;
      out[0] = get_global_id(3) + 10 * get_group_id(3);
      out[1] = get_global_size(3);
      out[2] = get_num_groups(3);
      out[3] = get_global_offset(3);
    })"),
                    "beyond");
  const auto [job, values] = run(kernel, 7);
  expect_sliced(job);
  const cl::Buffer out = zeros(values.size());
  kernel.setArg(0, out);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, values.size(), group_items);
  EXPECT_EQ(values, download(out));
}

// More groups than a 32-bit size_t can count. A refused enqueue ends it after a few.
TEST_F(WorkItems, AreRightInALaunchOfMoreThanTwoToThe32Groups) {
  const cl::Kernel kernel(compile(R"(
    kernel void sizes(global uint* out) {
      for (uint d = 0; d < 3; ++d) out[d] = get_num_groups(d);
    })"),
                          "sizes");
  const cl::Buffer out = zeros(3);
  const spy::EnqueueHook hook("sizes", [](int earlier) { return earlier < 3 ? CL_SUCCESS : CL_OUT_OF_RESOURCES; });
  const Job job = dispatcher().submit(queue, kernel, {}, {400'000, 60'000, 50'000}, {4, 1, 1}, {out});
  EXPECT_THROW(job.wait(), Error);
  EXPECT_EQ(job.progress().total_groups, 300'000'000'000'000U);
  EXPECT_THAT(download(out), ElementsAre(100'000, 60'000, 50'000));
}

}  // namespace
}  // namespace clslice::testing
