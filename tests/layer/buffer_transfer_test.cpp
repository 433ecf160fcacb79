#include "transfer_fixture.hpp"

namespace {

class BufferTransfers : public TransferTest {
 protected:
  static constexpr unsigned linear_seeds = 10;
  static constexpr unsigned rectangle_seeds = 24;

  /// One end of a rectangular transfer.
  struct Rectangle {
    Placement place;
    std::size_t given_row_pitch;  ///< Zero asks for the pitch of rows that have no gaps.
    std::size_t given_slice_pitch;
    std::size_t memory_size;
  };

  std::size_t draw_offset() { return dice.one_of({0, 1, 4093, 300000}); }

  /// A row may be longer than a slice, or a plane shorter than a block.
  Triple draw_box(std::size_t bytes) {
    const std::size_t planes = dice.one_of({1, 1, 2, 7, 101});
    const std::size_t rows = dice.one_of({1, 2, 3, 61, 500});
    return {bytes / (rows * planes) + 1, rows, planes};
  }

  Rectangle draw_rectangle(const Triple& box) {
    const std::size_t row_pitch = box[0] + dice.one_of({0, 0, 1, 37});
    const std::size_t slice_pitch = row_pitch * (box[1] + (box[2] > 1 || box[1] > 1 ? dice.one_of({0, 0, 1}) : 0));
    const Placement place{{dice.one_of({0, 5}), dice.one_of({0, 1}), dice.one_of({0, 0, 1})}, row_pitch, slice_pitch};
    // NVIDIA's driver may refuse a buffer that ends inside the padding of the last row or plane.
    const std::size_t end =
        is_on("NVIDIA") ? place.offset_of(0, box[2]) : place.offset_of(box[1] - 1, box[2] - 1) + box[0];
    return {place, row_pitch == box[0] && dice.flip() ? 0 : row_pitch,
            slice_pitch == row_pitch * box[1] && dice.flip() ? 0 : slice_pitch, end + dice.one_of({0, 64})};
  }

  static std::size_t volume_of(const Triple& box) { return box[0] * box[1] * box[2]; }
};

TEST_F(BufferTransfers, Read) {
  for_each_seed(linear_seeds, [&](std::size_t bytes) {
    const std::size_t offset = draw_offset();
    const ModelBuffer from(context, dice, offset + bytes + draw_offset());
    Bytes host = dice.bytes(bytes + 2);
    Bytes expected = host;
    copy_box(from.expected, {{offset}}, expected, {{1}}, {bytes, 1, 1});
    transfer(CL_COMMAND_READ_BUFFER, bytes, [&](const Call& call) {
      return clEnqueueReadBuffer(queue(), from.handle(), call.blocks, offset, bytes, &host[1], 0, nullptr, call.event);
    });
    EXPECT_TRUE(are_same_bytes(host, expected));
  });
}

TEST_F(BufferTransfers, Write) {
  for_each_seed(linear_seeds, [&](std::size_t bytes) {
    const std::size_t offset = draw_offset();
    ModelBuffer to(context, dice, offset + bytes + draw_offset());
    const Bytes host = dice.bytes(bytes);
    copy_box(host, {}, to.expected, {{offset}}, {bytes, 1, 1});
    transfer(CL_COMMAND_WRITE_BUFFER, bytes, [&](const Call& call) {
      return clEnqueueWriteBuffer(queue(), to.handle(), call.blocks, offset, bytes, host.data(), 0, nullptr,
                                  call.event);
    });
    queue.finish();  // A blocking write may return once the host's memory is free, before the buffer has the data.
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(BufferTransfers, Copy) {
  for_each_seed(linear_seeds, [&](std::size_t bytes) {
    const std::size_t from_offset = draw_offset();
    const std::size_t to_offset = draw_offset();
    const ModelBuffer from(context, dice, from_offset + bytes);
    ModelBuffer to(context, dice, to_offset + bytes + draw_offset());
    copy_box(from.expected, {{from_offset}}, to.expected, {{to_offset}}, {bytes, 1, 1});
    transfer(CL_COMMAND_COPY_BUFFER, bytes, [&](const Call& call) {
      return clEnqueueCopyBuffer(queue(), from.handle(), to.handle(), from_offset, to_offset, bytes, 0, nullptr,
                                 call.event);
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(BufferTransfers, CopyWithinOneBuffer) {
  for_each_seed(linear_seeds / 2, [&](std::size_t bytes) {
    std::size_t from_offset = 0;
    std::size_t to_offset = bytes + draw_offset();
    ModelBuffer both(context, dice, to_offset + bytes);
    if (dice.flip()) std::swap(from_offset, to_offset);
    copy_box(both.expected, {{from_offset}}, both.expected, {{to_offset}}, {bytes, 1, 1});
    transfer(CL_COMMAND_COPY_BUFFER, bytes, [&](const Call& call) {
      return clEnqueueCopyBuffer(queue(), both.handle(), both.handle(), from_offset, to_offset, bytes, 0, nullptr,
                                 call.event);
    });
    EXPECT_TRUE(both.is_as_expected(reader));
  });
}

TEST_F(BufferTransfers, Fill) {
  unsigned fills = 0;
  for_each_seed(2 * linear_seeds, [&](std::size_t rough_bytes) {
    Bytes pattern = dice.bytes(std::size_t{1} << fills++ % 8);
    const std::size_t bytes = (rough_bytes / pattern.size() + 1) * pattern.size();
    const std::size_t offset = dice.one_of({0, 1, 4093}) * pattern.size();
    ModelBuffer to(context, dice, offset + bytes + draw_offset());
    fill_box(to.expected, {{offset}}, {bytes, 1, 1}, pattern);
    transfer(CL_COMMAND_FILL_BUFFER, bytes, [&](const Call& call) {
      const cl_int status = clEnqueueFillBuffer(queue(), to.handle(), pattern.data(), pattern.size(), offset, bytes, 0,
                                                nullptr, call.event);
      std::fill(pattern.begin(), pattern.end(), 0);  // OpenCL lets the program reuse it at once.
      return status;
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(BufferTransfers, ReadRectangle) {
  for_each_seed(rectangle_seeds, [&](std::size_t bytes) {
    const Triple box = draw_box(bytes);
    const Rectangle inner = draw_rectangle(box);
    const Rectangle outer = draw_rectangle(box);
    const ModelBuffer from(context, dice, inner.memory_size);
    Bytes host = dice.bytes(outer.memory_size);
    Bytes expected = host;
    copy_box(from.expected, inner.place, expected, outer.place, box);
    transfer(CL_COMMAND_READ_BUFFER_RECT, volume_of(box), [&](const Call& call) {
      return clEnqueueReadBufferRect(queue(), from.handle(), call.blocks, inner.place.origin.data(),
                                     outer.place.origin.data(), box.data(), inner.given_row_pitch,
                                     inner.given_slice_pitch, outer.given_row_pitch, outer.given_slice_pitch,
                                     host.data(), 0, nullptr, call.event);
    });
    EXPECT_TRUE(are_same_bytes(host, expected)) << testing::PrintToString(box);
  });
}

TEST_F(BufferTransfers, WriteRectangle) {
  for_each_seed(rectangle_seeds, [&](std::size_t bytes) {
    const Triple box = draw_box(bytes);
    const Rectangle inner = draw_rectangle(box);
    const Rectangle outer = draw_rectangle(box);
    ModelBuffer to(context, dice, inner.memory_size);
    const Bytes host = dice.bytes(outer.memory_size);
    copy_box(host, outer.place, to.expected, inner.place, box);
    transfer(CL_COMMAND_WRITE_BUFFER_RECT, volume_of(box), [&](const Call& call) {
      return clEnqueueWriteBufferRect(queue(), to.handle(), call.blocks, inner.place.origin.data(),
                                      outer.place.origin.data(), box.data(), inner.given_row_pitch,
                                      inner.given_slice_pitch, outer.given_row_pitch, outer.given_slice_pitch,
                                      host.data(), 0, nullptr, call.event);
    });
    queue.finish();
    EXPECT_TRUE(to.is_as_expected(reader)) << testing::PrintToString(box);
  });
}

TEST_F(BufferTransfers, CopyRectangle) {
  for_each_seed(rectangle_seeds, [&](std::size_t bytes) {
    const Triple box = draw_box(bytes);
    const Rectangle first = draw_rectangle(box);
    const Rectangle second = draw_rectangle(box);
    // PoCL 3.1 crashes on a sub-buffer in this call.
    const ModelBuffer from(context, dice, first.memory_size, false);
    ModelBuffer to(context, dice, second.memory_size, false);
    copy_box(from.expected, first.place, to.expected, second.place, box);
    transfer(CL_COMMAND_COPY_BUFFER_RECT, volume_of(box), [&](const Call& call) {
      return clEnqueueCopyBufferRect(queue(), from.handle(), to.handle(), first.place.origin.data(),
                                     second.place.origin.data(), box.data(), first.given_row_pitch,
                                     first.given_slice_pitch, second.given_row_pitch, second.given_slice_pitch, 0,
                                     nullptr, call.event);
    });
    EXPECT_TRUE(to.is_as_expected(reader)) << testing::PrintToString(box);
  });
}

TEST_F(BufferTransfers, OneOfExactlyAMebibyteIsNotCut) {
  const cl::Buffer to(context, CL_MEM_READ_WRITE, mebibyte);
  const cl_uint word = 1;
  transfer(CL_COMMAND_FILL_BUFFER, mebibyte, [&](const Call& call) {
    return clEnqueueFillBuffer(queue(), to(), &word, sizeof word, 0, mebibyte, 0, nullptr, call.event);
  });
}

TEST_F(BufferTransfers, ThoseOfAnExemptQueueAreNotCut) {
  const cl::Buffer to(context, CL_MEM_READ_WRITE, 4 * mebibyte);
  below::start_counting();
  reader.enqueueFillBuffer(to, 1U, 0, 4 * mebibyte);
  reader.finish();
  EXPECT_EQ(below::counts().transfers, 1);
}

}  // namespace
