// Dispatcher::copy and fill. The layer's tests cover the ways in which a transfer is cut.

#include "fixture.hpp"

namespace clslice::testing {
namespace {

class Transfers : public DeviceTest {
 protected:
  static constexpr std::size_t side = 768;
  static constexpr std::size_t words = side * side;
  static constexpr std::size_t row_bytes = side * sizeof(cl_uint);
  static constexpr std::size_t bytes = words * sizeof(cl_uint);

  static void expect_cut(const Job& job) {
    job.wait();
    EXPECT_EQ(job.status(), JobStatus::completed);
    EXPECT_GE(job.statistics().slices, 3U);
  }

  const Values counting = tabulate(words, [](std::size_t i) { return i; });
  Values received = Values(words);
  const cl::Buffer first = zeros(words);
  const cl::Buffer second = zeros(words);
};

TEST_F(Transfers, WriteCopyFillAndReadKeepTheQueuesOrder) {
  const std::vector<Job> jobs = {dispatcher().copy(queue, Location::host(counting.data()), first, bytes),
                                 dispatcher().copy(queue, first, second, bytes),
                                 dispatcher().fill(queue, {second, 8}, cl_uint{7}, bytes - 4096),
                                 dispatcher().copy(queue, second, Location::host(received.data()), bytes)};
  for (const Job& job : jobs) expect_cut(job);
  EXPECT_TRUE(received == tabulate(words, [](std::size_t i) { return i >= 2 && i < words - 1022 ? 7 : i; }));
}

TEST_F(Transfers, ARectangleLandsAtItsOrigin) {
  const Location from = Location::host(counting.data(), {}, row_bytes);
  expect_cut(dispatcher().copy(queue, from, {first, {4, 1}, row_bytes}, {row_bytes - 4, side - 1}));
  EXPECT_TRUE(download(first) ==
              tabulate(words, [](std::size_t i) { return i < side || i % side == 0 ? 0 : i - side - 1; }));
}

TEST_F(Transfers, AnImageIsWrittenFilledAndCopiedOut) {
  const cl::Image2D image(context, CL_MEM_READ_WRITE, {CL_RGBA, CL_UNSIGNED_INT8}, side, side);
  expect_cut(dispatcher().copy(queue, Location::host(counting.data()), image, {side, side}));
  expect_cut(dispatcher().fill(queue, {image, {0, 8}}, cl_uint4{{1, 1, 1, 1}}, {side, side - 8}));
  expect_cut(dispatcher().copy(queue, image, first, {side, side}));
  EXPECT_TRUE(download(first) == tabulate(words, [](std::size_t i) { return i < 8 * side ? i : 0x01010101; }));
}

TEST_F(Transfers, WhatCannotRunIsRefusedWithItsCause) {
  const Location host = Location::host(received.data());
  const auto refuses_copy = [&](const Location& from, const Location& to, const Extent& region, int code,
                                const char* cause) {
    expect_refused([&] { dispatcher().copy(queue, from, to, region); }, code, {cause});
  };
  refuses_copy(host, host, bytes, CL_INVALID_MEM_OBJECT, "host memory");
  refuses_copy(first, Location::host(counting.data()), bytes, CL_INVALID_VALUE, "const");
  refuses_copy(first, {second, 4}, bytes, CL_INVALID_VALUE, "(copy buffer)");
  refuses_copy(first, {first, 4}, 64, CL_MEM_COPY_OVERLAP, "overlap");
  refuses_copy(cl::Buffer(), second, bytes, CL_INVALID_MEM_OBJECT, "empty");
  expect_refused([&] { dispatcher().fill(queue, first, second, bytes); }, CL_INVALID_VALUE, {"plain value"});
  expect_refused([&] { dispatcher().fill(queue, first, cl_uint{1}, 6); }, CL_INVALID_VALUE, {"pattern"});
}

}  // namespace
}  // namespace clslice::testing
