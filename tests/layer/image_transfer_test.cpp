#include <algorithm>
#include <cstring>

#include "transfer_fixture.hpp"

namespace {

class ImageTransfers : public TransferTest {
 protected:
  static constexpr std::array<cl_mem_object_type, 6> types = {CL_MEM_OBJECT_IMAGE1D,       CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                                              CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D,
                                                              CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D};
  static constexpr std::array<PixelFormat, 3> formats = {{{{CL_RGBA, CL_UNSIGNED_INT8}, 1, 4},
                                                          {{CL_RGBA, CL_UNSIGNED_INT16}, 2, 8},
                                                          {{CL_RGBA, CL_UNSIGNED_INT32}, 4, 16}}};

  /// What is transferred.
  struct Shape {
    cl_mem_object_type type;
    PixelFormat pixel;
    Triple region;

    Triple box() const { return {region[0] * pixel.bytes, region[1], region[2]}; }
    std::size_t bytes() const { return box()[0] * region[1] * region[2]; }
    Placement packed_at(std::size_t offset) const { return {{offset}, box()[0], box()[0] * region[1]}; }
  };

  struct HostLayout {
    Placement place;
    std::size_t given_row_pitch;
    std::size_t given_slice_pitch;
    std::size_t memory_size;
  };

  /// PoCL 3.1 can only read and write an image that is made from a buffer, and gives those events a buffer's types.
  void for_each_shape(bool with_buffer_images, const std::function<void(const Shape&)>& body) {
    std::size_t shapes = 0;
    for_each_seed(4 * types.size(), [&](std::size_t bytes) {
      const cl_mem_object_type type = types[shapes++ % types.size()];
      checks_command_type = type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
      if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER && !with_buffer_images) return;
      const PixelFormat& pixel = formats[dice.below(formats.size())];
      const Shape shape{type, pixel, draw_region(type, bytes / pixel.bytes + 1)};
      SCOPED_TRACE(testing::Message() << "type 0x" << std::hex << type << std::dec << ", " << pixel.bytes
                                      << " bytes a pixel, region " << testing::PrintToString(shape.region));
      body(shape);
    });
  }

  bool can_copy_with_buffer(const Shape& shape) const {
    return shape.type != CL_MEM_OBJECT_IMAGE1D_ARRAY || !is_on("NVIDIA");
  }

  ModelImage image_for(const Shape& shape) { return {context, dice, shape.type, shape.pixel, shape.region}; }

  HostLayout draw_host_layout(const Shape& shape) {
    const Triple box = shape.box();
    const std::size_t row_pitch = box[0] + dice.one_of({0, 0, 3}) * shape.pixel.bytes;
    const std::size_t given_row_pitch = row_pitch == box[0] && dice.flip() ? 0 : row_pitch;
    const bool has_planes = shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY || shape.type == CL_MEM_OBJECT_IMAGE3D;
    const std::size_t gap = has_planes ? dice.one_of({0, 0, 2}) : 0;
    const std::size_t slice_pitch = row_pitch * (box[1] + gap);
    // Drivers disagree on which pitch separates the layers of a one-dimensional array, so here the two are equal.
    const std::size_t given_slice_pitch = has_planes ? slice_pitch : 0;
    return {{{}, row_pitch, slice_pitch},
            given_row_pitch,
            gap == 0 && dice.flip() ? 0 : given_slice_pitch,
            slice_pitch * box[2]};
  }

 private:
  Triple draw_region(cl_mem_object_type type, std::size_t pixels) {
    constexpr std::size_t room_for_margins = 3;
    const auto within = [](std::size_t wanted, std::size_t limit) {
      return std::clamp<std::size_t>(wanted, 1, limit - room_for_margins);
    };
    const std::size_t widest = device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>();
    if (type == CL_MEM_OBJECT_IMAGE1D) return {within(pixels, widest), 1, 1};
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      std::size_t longest = 0;
      device.getInfo(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, &longest);
      return {within(pixels, longest), 1, 1};
    }
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D) {
      const std::size_t rows = dice.one_of({131, 500, 2001});
      return {within(pixels / rows + 1, widest), rows, 1};
    }
    // A plane may be larger than a slice, or far smaller than a block.
    const std::size_t planes = dice.one_of({1, 2, 9, 301});
    const std::size_t rows = planes < 9 ? 601 : dice.one_of({53, 100});
    return {within(pixels / (rows * planes) + 1, device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>()), rows, planes};
  }
};

TEST_F(ImageTransfers, Read) {
  for_each_shape(true, [&](const Shape& shape) {
    const ModelImage from = image_for(shape);
    const HostLayout layout = draw_host_layout(shape);
    Bytes host = dice.bytes(layout.memory_size);
    Bytes expected = host;
    copy_box(from.expected, from.place, expected, layout.place, shape.box());
    transfer(CL_COMMAND_READ_IMAGE, shape.bytes(), [&](const Call& call) {
      return clEnqueueReadImage(queue(), from.handle(), call.blocks, from.origin.data(), shape.region.data(),
                                layout.given_row_pitch, layout.given_slice_pitch, host.data(), 0, nullptr, call.event);
    });
    EXPECT_TRUE(are_same_bytes(host, expected));
  });
}

TEST_F(ImageTransfers, Write) {
  for_each_shape(true, [&](const Shape& shape) {
    ModelImage to = image_for(shape);
    const HostLayout layout = draw_host_layout(shape);
    const Bytes host = dice.bytes(layout.memory_size);
    copy_box(host, layout.place, to.expected, to.place, shape.box());
    transfer(CL_COMMAND_WRITE_IMAGE, shape.bytes(), [&](const Call& call) {
      return clEnqueueWriteImage(queue(), to.handle(), call.blocks, to.origin.data(), shape.region.data(),
                                 layout.given_row_pitch, layout.given_slice_pitch, host.data(), 0, nullptr, call.event);
    });
    queue.finish();
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(ImageTransfers, Copy) {
  for_each_shape(false, [&](const Shape& shape) {
    const ModelImage from = image_for(shape);
    ModelImage to = image_for(shape);
    copy_box(from.expected, from.place, to.expected, to.place, shape.box());
    transfer(CL_COMMAND_COPY_IMAGE, shape.bytes(), [&](const Call& call) {
      return clEnqueueCopyImage(queue(), from.handle(), to.handle(), from.origin.data(), to.origin.data(),
                                shape.region.data(), 0, nullptr, call.event);
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(ImageTransfers, CopyFromAFlatImageIntoAPlaneOfADeepOne) {
  for_each_seed(4, [&](std::size_t bytes) {
    constexpr std::size_t rows = 601;
    const Shape flat{CL_MEM_OBJECT_IMAGE2D, formats.back(), {bytes / formats.back().bytes / rows + 1, rows, 1}};
    const ModelImage from = image_for(flat);
    ModelImage to = image_for({CL_MEM_OBJECT_IMAGE3D, flat.pixel, {flat.region[0], rows, 2}});
    copy_box(from.expected, from.place, to.expected, to.place, flat.box());
    transfer(CL_COMMAND_COPY_IMAGE, flat.bytes(), [&](const Call& call) {
      return clEnqueueCopyImage(queue(), from.handle(), to.handle(), from.origin.data(), to.origin.data(),
                                flat.region.data(), 0, nullptr, call.event);
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(ImageTransfers, Fill) {
  for_each_shape(false, [&](const Shape& shape) {
    ModelImage to = image_for(shape);
    const Bytes pixel = dice.bytes(shape.pixel.bytes);
    std::array<cl_uint, 4> colour{};
    for (std::size_t channel = 0; channel < colour.size(); ++channel)  // The test's hosts are little-endian.
      std::memcpy(&colour[channel], &pixel[channel * shape.pixel.channel_bytes], shape.pixel.channel_bytes);
    fill_box(to.expected, to.place, shape.box(), pixel);
    transfer(CL_COMMAND_FILL_IMAGE, shape.bytes(), [&](const Call& call) {
      const cl_int status = clEnqueueFillImage(queue(), to.handle(), colour.data(), to.origin.data(),
                                               shape.region.data(), 0, nullptr, call.event);
      colour = {};  // OpenCL lets the program reuse it at once.
      return status;
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

// PoCL 3.1 crashes on a sub-buffer in the next two calls.
TEST_F(ImageTransfers, CopyToABuffer) {
  for_each_shape(false, [&](const Shape& shape) {
    if (!can_copy_with_buffer(shape)) return;
    const ModelImage from = image_for(shape);
    const std::size_t offset = dice.one_of({0, 1, 4093}) * shape.pixel.bytes;
    ModelBuffer to(context, dice, offset + shape.bytes() + dice.one_of({0, 64}), false);
    copy_box(from.expected, from.place, to.expected, shape.packed_at(offset), shape.box());
    transfer(CL_COMMAND_COPY_IMAGE_TO_BUFFER, shape.bytes(), [&](const Call& call) {
      return clEnqueueCopyImageToBuffer(queue(), from.handle(), to.handle(), from.origin.data(), shape.region.data(),
                                        offset, 0, nullptr, call.event);
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

TEST_F(ImageTransfers, CopyFromABuffer) {
  for_each_shape(false, [&](const Shape& shape) {
    if (!can_copy_with_buffer(shape)) return;
    const std::size_t offset = dice.one_of({0, 1, 4093}) * shape.pixel.bytes;
    const ModelBuffer from(context, dice, offset + shape.bytes(), false);
    ModelImage to = image_for(shape);
    copy_box(from.expected, shape.packed_at(offset), to.expected, to.place, shape.box());
    transfer(CL_COMMAND_COPY_BUFFER_TO_IMAGE, shape.bytes(), [&](const Call& call) {
      return clEnqueueCopyBufferToImage(queue(), from.handle(), to.handle(), offset, to.origin.data(),
                                        shape.region.data(), 0, nullptr, call.event);
    });
    EXPECT_TRUE(to.is_as_expected(reader));
  });
}

}  // namespace
