#pragma once

#include "below.hpp"
#include "transfer_model.hpp"

/// Runs a test's body with seeded shapes, large and small. --gtest_random_seed=N tries other seeds.
class TransferTest : public LayerTest {
 protected:
  /// A transfer of up to this size is never cut. With slicing forced, a slice is about this size too.
  static constexpr std::size_t mebibyte = std::size_t{1} << 20U;

  /// What the test's enqueue is to pass on.
  struct Call {
    cl_bool blocks;
    cl_event* event;
  };

  /// `body` is given the rough size of its transfer in bytes.
  void for_each_seed(unsigned seeds, const std::function<void(std::size_t)>& body) {
    for (unsigned i = 0; i < seeds && !HasFailure(); ++i) {
      const unsigned seed = seeds * static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) + i;
      SCOPED_TRACE("seed " + std::to_string(seed));
      dice = Dice(seed);
      const bool is_small = dice.below(5) == 0;
      body(is_small ? 1 + dice.below(mebibyte / 2) : 5 * mebibyte / 2 + dice.below(mebibyte));
    }
  }

  /// Enqueues a transfer of `bytes`, waits for it in one of the ways that programs do, and checks how it was cut.
  void transfer(cl_command_type type, std::size_t bytes, const std::function<cl_int(const Call&)>& enqueue) {
    const bool blocks = can_block(type) && dice.flip();
    const bool has_event = dice.flip();
    SCOPED_TRACE(testing::Message() << bytes << " bytes, blocking " << blocks << ", event " << has_event);
    cl::Event event;
    below::start_counting();
    ASSERT_EQ(enqueue({blocks, has_event ? &event() : nullptr}), CL_SUCCESS);
    if (!blocks && has_event) event.wait();
    if (!blocks && !has_event) queue.finish();
    expect_cut_as_due(bytes, below::counts());
    if (!has_event) return;
    event.wait();
    if (checks_command_type) {
      EXPECT_EQ(event.getInfo<CL_EVENT_COMMAND_TYPE>(), type);
    }
    EXPECT_EQ(event.getInfo<CL_EVENT_COMMAND_QUEUE>()(), queue());
  }

  Dice dice{0};
  bool checks_command_type = true;
  const cl::CommandQueue reader = exempt_queue();

 private:
  static bool can_block(cl_command_type type) {
    return type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT ||
           type == CL_COMMAND_WRITE_BUFFER_RECT || type == CL_COMMAND_READ_IMAGE || type == CL_COMMAND_WRITE_IMAGE;
  }

  static void expect_cut_as_due(std::size_t bytes, const DriverCalls& calls) {
    if (bytes > mebibyte && is_intercepted()) {
      EXPECT_GE(calls.transfers, bytes > 2 * mebibyte ? 2 : 1);
      EXPECT_LE(calls.transfers, 100) << "it was cut far finer than its blocks";
      return;
    }
    EXPECT_EQ(calls.transfers, 1);
    EXPECT_EQ(calls.launches + calls.waits + calls.flushes + calls.user_events + calls.queues, 0);
  }
};
