// What a program may rely on when a transfer is large enough to be cut. These run with clslice and without it.

#include <algorithm>
#include <future>

#include "transfer_model.hpp"

namespace {

using Behaviour = LayerTest;

constexpr std::size_t large_bytes = std::size_t{4} << 20U;
constexpr std::size_t large_words = large_bytes / sizeof(cl_uint);

cl::Buffer large_buffer(const cl::Context& context, cl_uint word, cl_mem_flags flags = 0) {
  Words words(large_words, word);
  return {context, flags | CL_MEM_COPY_HOST_PTR, large_bytes, words.data()};
}

bool is_all(const Words& words, cl_uint word) { return words == Words(words.size(), word); }

bool holds_only(const cl::CommandQueue& reader, const cl::Buffer& data, cl_uint word) {
  Words words(large_words);
  reader.enqueueReadBuffer(data, CL_TRUE, 0, large_bytes, words.data());
  return is_all(words, word);
}

/// Enqueues each wrong transfer where clslice sees it, and where it does not. Most are wrong only towards their end, so
/// their first slices would be accepted.
struct WrongTransfers {
  cl::CommandQueue plain;
  cl::CommandQueue sliced;

  template <class Function, class... Arguments>
  void expect_refused(const char* what, Function enqueue, Arguments... arguments) const {
    cl_event event = nullptr;
    const cl_int drivers_own = enqueue(plain(), arguments..., 0, nullptr, &event);
    EXPECT_NE(drivers_own, CL_SUCCESS) << what;
    EXPECT_EQ(enqueue(sliced(), arguments..., 0, nullptr, &event), drivers_own) << what;
    EXPECT_EQ(event, nullptr) << what;
  }
};

TEST_F(Behaviour, WrongBufferTransfersGetTheDriversErrorsAndChangeNothing) {
  if (is_on("NVIDIA")) GTEST_SKIP() << "it accepts some of them, and crashes on others";
  const WrongTransfers wrong{exempt_queue(), queue};
  const cl::Buffer ones = large_buffer(context, 1);
  const cl::Buffer twos = large_buffer(context, 2);
  const cl::Buffer hidden = large_buffer(context, 4, CL_MEM_HOST_NO_ACCESS);
  const cl::Buffer foreign = large_buffer(cl::Context(device), 5);
  Words host(large_words + 1, 3);
  void* const memory = host.data();
  constexpr std::size_t most = 3 * large_bytes / 4;

  wrong.expect_refused("read past the end", clEnqueueReadBuffer, ones(), CL_TRUE, 4, large_bytes, memory);
  wrong.expect_refused("read to null", clEnqueueReadBuffer, ones(), CL_FALSE, 0, large_bytes, nullptr);
  wrong.expect_refused("read with no access", clEnqueueReadBuffer, hidden(), CL_FALSE, 0, large_bytes, memory);
  wrong.expect_refused("read of no buffer", clEnqueueReadBuffer, nullptr, CL_FALSE, 0, large_bytes, memory);
  wrong.expect_refused("write past the end", clEnqueueWriteBuffer, ones(), CL_FALSE, 0, large_bytes + 4, memory);
  wrong.expect_refused("write with no access", clEnqueueWriteBuffer, hidden(), CL_TRUE, 0, large_bytes, memory);
  wrong.expect_refused("write to another context", clEnqueueWriteBuffer, foreign(), CL_FALSE, 0, large_bytes, memory);
  wrong.expect_refused("copy from past the end", clEnqueueCopyBuffer, ones(), twos(), 4, 0, large_bytes);
  wrong.expect_refused("copy to past the end", clEnqueueCopyBuffer, ones(), twos(), 0, 4, large_bytes);
  wrong.expect_refused("copy onto itself", clEnqueueCopyBuffer, ones(), ones(), 0, large_bytes / 2 - 4,
                       large_bytes / 2);
  wrong.expect_refused("fill past the end", clEnqueueFillBuffer, ones(), memory, 4, 4, large_bytes);
  wrong.expect_refused("fill with part of a pattern", clEnqueueFillBuffer, ones(), memory, 8, 0, large_bytes - 4);
  wrong.expect_refused("fill at an odd offset", clEnqueueFillBuffer, ones(), memory, 8, 4, most);
  wrong.expect_refused("fill with no pattern", clEnqueueFillBuffer, ones(), nullptr, 4, 0, large_bytes);
  wrong.expect_refused("fill with an empty pattern", clEnqueueFillBuffer, ones(), memory, 0, 0, large_bytes);
  EXPECT_EQ(clEnqueueFillBuffer(queue(), ones(), memory, 4, 0, large_bytes, 1, nullptr, nullptr),
            CL_INVALID_EVENT_WAIT_LIST);

  queue.finish();
  EXPECT_TRUE(holds_only(wrong.plain, ones, 1));
  EXPECT_TRUE(holds_only(wrong.plain, twos, 2));
  EXPECT_TRUE(is_all(host, 3));
}

TEST_F(Behaviour, WrongRectanglesGetTheDriversErrorsAndChangeNothing) {
  if (is_on("llvmpipe") || is_on("NVIDIA")) GTEST_SKIP() << "it accepts some of them";
  const WrongTransfers wrong{exempt_queue(), queue};
  const cl::Buffer ones = large_buffer(context, 1);
  const cl::Buffer twos = large_buffer(context, 2);
  Words host(2 * large_words, 3);
  void* const memory = host.data();
  constexpr std::size_t row = 4096;
  const Triple start{};
  const Triple next_row{0, 1, 0};
  const Triple last_plane{0, 255, 1};
  const Triple whole{row, 256, 4};
  const Triple half{row, 256, 2};

  wrong.expect_refused("read past the end", clEnqueueReadBufferRect, ones(), CL_TRUE, next_row.data(), start.data(),
                       whole.data(), 0, 0, 0, 0, memory);
  wrong.expect_refused("read with short rows", clEnqueueReadBufferRect, ones(), CL_FALSE, start.data(), start.data(),
                       whole.data(), 0, 0, row - 4, 0, memory);
  wrong.expect_refused("write past the end", clEnqueueWriteBufferRect, ones(), CL_FALSE, start.data(), start.data(),
                       whole.data(), row + 4, 0, 0, 0, memory);
  wrong.expect_refused("write with short planes", clEnqueueWriteBufferRect, ones(), CL_FALSE, start.data(),
                       start.data(), whole.data(), row, 255 * row, 0, 0, memory);
  wrong.expect_refused("write with no region", clEnqueueWriteBufferRect, ones(), CL_FALSE, start.data(), start.data(),
                       nullptr, 0, 0, 0, 0, memory);
  wrong.expect_refused("copy past the end", clEnqueueCopyBufferRect, ones(), twos(), start.data(), next_row.data(),
                       whole.data(), 0, 0, 0, 0);
  wrong.expect_refused("copy onto itself", clEnqueueCopyBufferRect, ones(), ones(), start.data(), last_plane.data(),
                       half.data(), 0, 0, 0, 0);

  queue.finish();
  EXPECT_TRUE(holds_only(wrong.plain, ones, 1));
  EXPECT_TRUE(holds_only(wrong.plain, twos, 2));
  EXPECT_TRUE(is_all(host, 3));
}

TEST_F(Behaviour, WrongImageTransfersGetTheDriversErrorsAndChangeNothing) {
  if (is_on("llvmpipe")) GTEST_SKIP() << "it accepts some of them, and aborts on others";
  const WrongTransfers wrong{exempt_queue(), queue};
  const Triple region{1024, 1024, 1};
  Dice dice(0);
  const ModelImage image(context, dice, CL_MEM_OBJECT_IMAGE2D, {{CL_RGBA, CL_UNSIGNED_INT8}, 1, 4}, region);
  const ModelImage wider(context, dice, CL_MEM_OBJECT_IMAGE2D, {{CL_RGBA, CL_UNSIGNED_INT16}, 2, 8}, region);
  const cl::Buffer ones = large_buffer(context, 1);
  Words host(2 * large_words, 3);
  void* const memory = host.data();
  const Triple start{};
  const Triple too_low{0, 8, 0};
  const Triple two_planes{1024, 1024, 2};

  wrong.expect_refused("read past the end", clEnqueueReadImage, image.handle(), CL_TRUE, too_low.data(), region.data(),
                       0, 0, memory);
  wrong.expect_refused("read of a buffer", clEnqueueReadImage, ones(), CL_FALSE, start.data(), region.data(), 0, 0,
                       memory);
  wrong.expect_refused("write of two planes", clEnqueueWriteImage, image.handle(), CL_FALSE, start.data(),
                       two_planes.data(), 0, 0, memory);
  wrong.expect_refused("fill past the end", clEnqueueFillImage, image.handle(), memory, too_low.data(), region.data());
  wrong.expect_refused("fill with no colour", clEnqueueFillImage, image.handle(), nullptr, start.data(), region.data());
  wrong.expect_refused("copy between formats", clEnqueueCopyImage, image.handle(), wider.handle(), start.data(),
                       start.data(), region.data());
  wrong.expect_refused("copy to a short buffer", clEnqueueCopyImageToBuffer, wider.handle(), ones(), start.data(),
                       region.data(), 0);
  wrong.expect_refused("copy from a short buffer", clEnqueueCopyBufferToImage, ones(), image.handle(), 4, start.data(),
                       region.data());

  queue.finish();
  EXPECT_TRUE(image.is_as_expected(wrong.plain));
  EXPECT_TRUE(wider.is_as_expected(wrong.plain));
  EXPECT_TRUE(holds_only(wrong.plain, ones, 1));
  EXPECT_TRUE(is_all(host, 3));
}

TEST_F(Behaviour, TheEventIsTheTransfers) {
  const cl::Buffer from = large_buffer(context, 1);
  const cl::Buffer to = large_buffer(context, 2);
  cl::UserEvent later(context);
  const std::vector<cl::Event> waits{later};
  cl::Event fill;
  cl::Event copy;
  queue.enqueueFillBuffer(from, 7U, 0, large_bytes, &waits, &fill);
  queue.enqueueCopyBuffer(from, to, 0, 0, large_bytes, nullptr, &copy);
  std::promise<cl_int> told;
  copy.setCallback(
      CL_COMPLETE,
      [](cl_event, cl_int status, void* promise) { static_cast<std::promise<cl_int>*>(promise)->set_value(status); },
      &told);
  queue.flush();
  EXPECT_GT(status_of(fill), CL_RUNNING);
  EXPECT_GT(status_of(copy), CL_RUNNING);
  EXPECT_EQ(fill.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_command_type{CL_COMMAND_FILL_BUFFER});
  EXPECT_EQ(copy.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_command_type{CL_COMMAND_COPY_BUFFER});
  EXPECT_EQ(copy.getInfo<CL_EVENT_COMMAND_QUEUE>()(), queue());

  later.setStatus(CL_COMPLETE);
  copy.wait();
  EXPECT_EQ(told.get_future().get(), CL_COMPLETE);
  EXPECT_EQ(status_of(fill), CL_COMPLETE);
  EXPECT_TRUE(holds_only(exempt_queue(), to, 7));
  if (is_on("llvmpipe")) return;  // Its times are all zero.

  const std::vector<cl_ulong> times = {
      fill.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), fill.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
      fill.getProfilingInfo<CL_PROFILING_COMMAND_START>(),  fill.getProfilingInfo<CL_PROFILING_COMMAND_END>(),
      copy.getProfilingInfo<CL_PROFILING_COMMAND_START>(),  copy.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << testing::PrintToString(times);
  EXPECT_LT(times[2], times[3]);
}

TEST_F(Behaviour, ABlockingTransferHasEndedWhenItReturns) {
  const cl::Buffer data = large_buffer(context, 1);
  Words host(large_words, 2);
  queue.enqueueWriteBuffer(data, CL_TRUE, 0, large_bytes, host.data());
  host = Words(large_words, 3);
  cl::Event reading;
  queue.enqueueReadBuffer(data, CL_TRUE, 0, large_bytes, host.data(), nullptr, &reading);
  EXPECT_TRUE(is_all(host, 2));
  EXPECT_EQ(status_of(reading), CL_COMPLETE);
  EXPECT_EQ(reading.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_command_type{CL_COMMAND_READ_BUFFER});
}

TEST_F(Behaviour, LargeTransfersKeepTheirOrderWithLaunchesAndSmallOnes) {
  const cl::Buffer first = large_buffer(context, 0);
  const cl::Buffer second = large_buffer(context, 0);
  const Words sixes(large_words, 6);
  Words result(large_words);
  queue.enqueueFillBuffer(first, 5U, 0, large_bytes);
  launch_without_event(queue, kernel, first, 1);
  queue.enqueueFillBuffer(first, 9U, large_bytes - sizeof(cl_uint), sizeof(cl_uint));
  queue.enqueueCopyBuffer(first, second, 0, 0, large_bytes);
  queue.enqueueWriteBuffer(first, CL_FALSE, 0, large_bytes, sixes.data());
  launch(queue, kernel, second, 2);
  queue.enqueueReadBuffer(second, CL_FALSE, 0, large_bytes, result.data());
  queue.enqueueFillBuffer(second, 8U, 0, large_bytes);
  queue.finish();

  Words expected = mixed(mixed(Words(large_words, 5), 1), 2);
  expected.back() = 9;
  EXPECT_TRUE(result == expected);
  EXPECT_TRUE(holds_only(queue, first, 6));
  EXPECT_TRUE(holds_only(queue, second, 8));
  expect_sliced(2);
}

TEST_F(Behaviour, ALargeTransferWaitsForAnotherQueueAndOutlivesItsSource) {
  const cl::CommandQueue other(context);
  const cl::Buffer to = large_buffer(context, 0);
  cl::UserEvent later(context);
  {
    const cl::Buffer from = large_buffer(context, 0);
    const std::vector<cl::Event> waits{later};
    std::vector<cl::Event> filled(1);
    other.enqueueFillBuffer(from, 4U, 0, large_bytes, &waits, filled.data());
    other.flush();
    queue.enqueueCopyBuffer(from, to, 0, 0, large_bytes, &filled);
  }
  later.setStatus(CL_COMPLETE);
  EXPECT_TRUE(holds_only(queue, to, 4));
}

}  // namespace
