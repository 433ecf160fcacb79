#include "transfer_model.hpp"

#include <algorithm>
#include <cstring>

namespace {

/// The axes that an image has. The layers of an array come after its last axis.
std::size_t axis_count(cl_mem_object_type type) {
  if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return 1;
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D ? 2 : 3;
}

}  // namespace

void copy_box(const Bytes& from, const Placement& source_place, Bytes& to, const Placement& target_place,
              const Triple& box) {
  for (std::size_t plane = 0; plane < box[2]; ++plane) {
    for (std::size_t row = 0; row < box[1]; ++row)
      std::memcpy(&to[target_place.offset_of(row, plane)], &from[source_place.offset_of(row, plane)], box[0]);
  }
}

void fill_box(Bytes& to, const Placement& place, const Triple& box, const Bytes& pattern) {
  Bytes row = pattern;
  while (row.size() < box[0]) {
    const Bytes half = row;
    row.insert(row.end(), half.begin(), half.end());
  }
  copy_box(row, {}, to, place, box);  // With pitches of zero, every row comes from the same one.
}

testing::AssertionResult are_same_bytes(const Bytes& actual, const Bytes& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  const auto first = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end()).first;
  return testing::AssertionFailure() << "byte " << first - actual.begin() << " of " << actual.size() << " differs";
}

// Drawing megabytes would take most of the tests' time, so they are cut from one ring. Its length is a prime, so that
// no block size or pitch maps it onto itself.
Bytes Dice::bytes(std::size_t count) {
  static const Bytes ring = [] {
    constexpr std::size_t prime = 100003;
    Dice dice(1);
    Bytes drawn(prime);
    for (unsigned char& byte : drawn) byte = static_cast<unsigned char>(dice.below(256));
    return drawn;
  }();
  Bytes result(count);
  for (std::size_t done = 0, start = below(ring.size()); done < count; start = 0) {
    const std::size_t part = std::min(count - done, ring.size() - start);
    std::memcpy(&result[done], &ring[start], part);
    done += part;
  }
  return result;
}

ModelBuffer::ModelBuffer(const cl::Context& context, Dice& dice, std::size_t size, bool may_be_sub_buffer)
    : expected(dice.bytes(size)), margin_(dice.bytes(may_be_sub_buffer ? dice.one_of({0, 0, 4096}) : 0)) {
  Bytes all = with_margins();
  parent_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, all.size(), all.data());
  const cl_buffer_region region{margin_.size(), size};
  handle =
      margin_.empty() ? parent_ : parent_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

Bytes ModelBuffer::with_margins() const {
  Bytes all = margin_;
  all.insert(all.end(), expected.begin(), expected.end());
  all.insert(all.end(), margin_.begin(), margin_.end());
  return all;
}

testing::AssertionResult ModelBuffer::is_as_expected(const cl::CommandQueue& reader) const {
  const Bytes all = with_margins();
  Bytes actual(all.size());
  reader.enqueueReadBuffer(parent_, CL_TRUE, 0, actual.size(), actual.data());
  return are_same_bytes(actual, all) << ", with margins of " << margin_.size();
}

ModelImage::ModelImage(const cl::Context& context, Dice& dice, cl_mem_object_type type, const PixelFormat& pixel,
                       const Triple& region)
    : size_(region) {
  for (std::size_t axis = 0; axis < axis_count(type); ++axis) {
    origin[axis] = dice.one_of({0, 1, 2});
    size_[axis] += origin[axis] + dice.one_of({0, 1});
  }
  place = {{origin[0] * pixel.bytes, origin[1], origin[2]}, size_[0] * pixel.bytes, size_[0] * pixel.bytes * size_[1]};
  expected = dice.bytes(place.slice_pitch * size_[2]);

  cl_image_desc shape{};
  shape.image_type = type;
  shape.image_width = size_[0];
  if (axis_count(type) > 1)
    (type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? shape.image_array_size : shape.image_height) = size_[1];
  if (axis_count(type) > 2)
    (type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? shape.image_array_size : shape.image_depth) = size_[2];
  const bool has_storage = type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (has_storage) {
    storage_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, expected.size(), expected.data());
    shape.buffer = storage_();
  }
  cl_int status = CL_SUCCESS;
  handle = clCreateImage(context(), CL_MEM_READ_WRITE | (has_storage ? 0 : CL_MEM_COPY_HOST_PTR), &pixel.format, &shape,
                         has_storage ? nullptr : expected.data(), &status);
  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateImage");
}

testing::AssertionResult ModelImage::is_as_expected(const cl::CommandQueue& reader) const {
  Bytes actual(expected.size());
  const cl_int status = clEnqueueReadImage(reader(), handle(), CL_TRUE, Triple{}.data(), size_.data(), 0, 0,
                                           actual.data(), 0, nullptr, nullptr);
  if (status != CL_SUCCESS) return testing::AssertionFailure() << "reading the image back gave " << status;
  return are_same_bytes(actual, expected);
}
