#include "intake/transfer_check.hpp"

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

using Side = Transfer::Side;

template <class T>
T query_memory(cl_mem memory, cl_mem_info which) {
  const std::optional<T> value =
      memory != nullptr ? try_query<T>(driver().clGetMemObjectInfo, memory, which) : std::nullopt;
  if (!value) throw bad_input(CL_INVALID_MEM_OBJECT, "a memory object is empty or invalid");
  return *value;
}

cl_mem_object_type type_of(cl_mem memory) { return query_memory<cl_mem_object_type>(memory, CL_MEM_TYPE); }

Count query_image(cl_mem image, cl_image_info which) {
  return query<std::size_t>(driver().clGetImageInfo, image, which);
}

/// `a * b + c`, which has to fit a size_t.
Count multiply_add(Count a, Count b, Count c) {
  Count result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result) ||
      result > std::numeric_limits<std::size_t>::max()) {
    throw bad_input(CL_INVALID_VALUE, "an offset, a size or a pitch is negative or too large");
  }
  return result;
}

/// From the first byte that a side touches to just past its last.
struct ByteSpan {
  Count begin;
  Count end;
};

ByteSpan span_of(const Side& side, const Transfer& transfer) {
  const auto bytes_to = [&](Count x, Count y, Count z) {
    return multiply_add(z, side.slice_pitch, multiply_add(y, side.row_pitch, x));
  };
  const Triple& size = transfer.region;
  const Count begin = bytes_to(side.origin[0], side.origin[1], side.origin[2]);
  const Count length = bytes_to(multiply_add(size[0], transfer.pixel_bytes, 0), size[1] - 1, size[2] - 1);
  return {begin, multiply_add(1, begin, length)};
}

Triple size_of_image(cl_mem image) {
  const cl_mem_object_type type = type_of(image);
  Triple size{query_image(image, CL_IMAGE_WIDTH), 1, 1};
  if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return size;
  size[1] = query_image(image, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) size[2] = query_image(image, CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) size[2] = query_image(image, CL_IMAGE_DEPTH);
  return size;
}

cl_image_format format_of(cl_mem image) {
  return query<cl_image_format>(driver().clGetImageInfo, image, CL_IMAGE_FORMAT);
}

void check_image(const Side& side, const Transfer& transfer, cl_device_id device) {
  if (!is_image(side.memory)) throw bad_input(CL_INVALID_MEM_OBJECT, "a memory object is not an image");
  if (query<cl_bool>(driver().clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE)
    throw bad_input(CL_INVALID_OPERATION, "the device has no images");
  const Triple size = size_of_image(side.memory);
  for (unsigned d = 0; d < 3; ++d) {
    if (multiply_add(1, side.origin[d], transfer.region[d]) <= size[d]) continue;
    throw bad_input(CL_INVALID_VALUE, "the region ends at {} in dimension {}, where the image has {}",
                    side.origin[d] + transfer.region[d], d, size[d]);
  }
}

void fill_in_pitches(Side& side, const Transfer& transfer) {
  const Count row = multiply_add(transfer.region[0], transfer.pixel_bytes, 0);
  if (side.row_pitch == 0) side.row_pitch = row;
  const Count plane = multiply_add(side.row_pitch, transfer.region[1], 0);
  if (side.slice_pitch == 0) side.slice_pitch = plane;
  if (side.row_pitch < row || side.slice_pitch < plane ||
      (!transfer.has_image() && side.slice_pitch % side.row_pitch != 0)) {
    throw bad_input(CL_INVALID_VALUE, "the pitches are {} and {}; a row needs {} bytes, and a slice {}{}",
                    side.row_pitch, side.slice_pitch, row, plane,
                    transfer.has_image() ? "" : " in a whole number of rows");
  }
}

void fill_in_host_pitches(Side& host, cl_mem image, const Transfer& transfer) {
  const cl_mem_object_type type = type_of(image);
  const bool has_slices = type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const Count given_slice_pitch = has_slices ? 0 : std::exchange(host.slice_pitch, 0);
  fill_in_pitches(host, transfer);
  if (has_slices) return;
  // Drivers disagree on which pitch separates the images of a one-dimensional array.
  host.slice_pitch = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? host.row_pitch : 0;
  if (given_slice_pitch != 0 && given_slice_pitch != host.slice_pitch)
    throw bad_input(CL_INVALID_VALUE, "this image takes no slice pitch of {}; pass 0", given_slice_pitch);
}

void check_buffer(const Side& side, const Transfer& transfer, cl_device_id device) {
  if (type_of(side.memory) != CL_MEM_OBJECT_BUFFER)
    throw bad_input(CL_INVALID_MEM_OBJECT, "a memory object is not a buffer");
  const Count size = query_memory<std::size_t>(side.memory, CL_MEM_SIZE);
  if (const Count end = span_of(side, transfer).end; end > size)
    throw bad_input(CL_INVALID_VALUE, "the region ends at byte {} of a buffer that has {}", end, size);
  const Count alignment = query<cl_uint>(driver().clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (query_memory<std::size_t>(side.memory, CL_MEM_OFFSET) % std::max<Count>(alignment, 1) != 0)
    throw bad_input(CL_MISALIGNED_SUB_BUFFER_OFFSET, "a sub-buffer's offset is not a multiple of {}", alignment);
}

void check_side(Side& side, const Side& other, bool is_source, const Transfer& transfer, const QueueInfo& queue) {
  if (side.host != nullptr) {
    transfer.has_image() ? fill_in_host_pitches(side, other.memory, transfer) : fill_in_pitches(side, transfer);
    span_of(side, transfer);
    return;
  }
  if (query_memory<cl_context>(side.memory, CL_MEM_CONTEXT) != queue.context)
    throw bad_input(CL_INVALID_CONTEXT, "a memory object is of another context; create it in the queue's");
  const cl_mem_flags forbidden = CL_MEM_HOST_NO_ACCESS | (is_source ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY);
  if (other.host != nullptr && (query_memory<cl_mem_flags>(side.memory, CL_MEM_FLAGS) & forbidden) != 0)
    throw bad_input(CL_INVALID_OPERATION, "the memory object's flags do not let the host {} it",
                    is_source ? "read" : "write");

  if (is_source ? transfer.reads_image() : transfer.writes_image()) return check_image(side, transfer, queue.device);
  fill_in_pitches(side, transfer);
  check_buffer(side, transfer, queue.device);
}

cl_mem root_of(cl_mem memory) {
  while (auto* const parent = query_memory<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT)) memory = parent;
  return memory;
}

bool may_overlap(const Transfer& copy) {
  const Side& from = copy.from;
  const Side& to = copy.to;
  if (root_of(from.memory) != root_of(to.memory)) return false;
  const auto boxes_overlap = [&] {
    for (unsigned d = 0; d < 3; ++d) {
      if (std::max(from.origin[d], to.origin[d]) - std::min(from.origin[d], to.origin[d]) >= copy.region[d])
        return false;
    }
    return true;
  };
  if (copy.has_image()) return from.memory != to.memory || boxes_overlap();

  if (from.memory == to.memory) {
    if (from.row_pitch != to.row_pitch || from.slice_pitch != to.slice_pitch) return true;
    const auto stays_in_its_rows = [&](const Side& side) {
      return side.origin[0] + copy.region[0] <= side.row_pitch &&
             side.origin[1] + copy.region[1] <= side.slice_pitch / side.row_pitch;
    };
    if (stays_in_its_rows(from) && stays_in_its_rows(to)) return boxes_overlap();
  }
  const auto span_in_root = [&](const Side& side) {
    const Count offset = query_memory<std::size_t>(side.memory, CL_MEM_OFFSET);
    const ByteSpan span = span_of(side, copy);
    return ByteSpan{offset + span.begin, offset + span.end};
  };
  return span_in_root(from).begin < span_in_root(to).end && span_in_root(to).begin < span_in_root(from).end;
}

void check_copy(const Transfer& copy) {
  if (copy.type == CL_COMMAND_COPY_IMAGE) {
    const cl_image_format from = format_of(copy.from.memory);
    const cl_image_format to = format_of(copy.to.memory);
    if (from.image_channel_order != to.image_channel_order ||
        from.image_channel_data_type != to.image_channel_data_type)
      throw bad_input(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
  }
  if (may_overlap(copy)) throw bad_input(CL_MEM_COPY_OVERLAP, "its source and its destination may overlap");
}

void check_fill(Transfer& fill, const QueueInfo& queue) {
  if (!queue.has_wait_list_calls) throw bad_input(CL_INVALID_OPERATION, "a fill needs OpenCL 1.2");
  if (fill.pattern == nullptr) throw bad_input(CL_INVALID_VALUE, "there is no pattern");
  const std::size_t bytes = fill.pattern_bytes;
  if (fill.has_image()) {
    fill.pattern_bytes =
        format_of(fill.to.memory).image_channel_order == CL_DEPTH ? sizeof(cl_float) : sizeof(cl_float4);
    if (bytes == 0 || bytes == fill.pattern_bytes) return;
    throw bad_input(CL_INVALID_VALUE, "the colour has {} bytes, and this image takes {}", bytes, fill.pattern_bytes);
  }
  if (bytes == 0 || bytes > sizeof(cl_long16) || (bytes & (bytes - 1)) != 0)
    throw bad_input(CL_INVALID_VALUE, "the pattern has {} bytes; give one of 1, 2, 4, 8, 16, 32, 64 or 128", bytes);
  if (fill.to.origin[0] % bytes != 0 || fill.region[0] % bytes != 0)
    throw bad_input(CL_INVALID_VALUE, "the offset and the size must be multiples of the pattern's {} bytes", bytes);
}

}  // namespace

bool is_image(cl_mem memory) {
  const cl_mem_object_type type = type_of(memory);
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

Transfer checked_transfer(Transfer transfer, const QueueInfo& queue) {
  if (std::count(transfer.region.begin(), transfer.region.end(), 0) != 0)
    throw bad_input(CL_INVALID_VALUE, "the region is empty; skip an empty transfer");
  if (transfer.has_image()) {
    cl_mem image = transfer.reads_image() ? transfer.from.memory : transfer.to.memory;
    if (!is_image(image)) throw bad_input(CL_INVALID_MEM_OBJECT, "a memory object is not an image");
    transfer.pixel_bytes = std::max<Count>(query_image(image, CL_IMAGE_ELEMENT_SIZE), 1);
  }
  if (!transfer.is_fill()) check_side(transfer.from, transfer.to, true, transfer, queue);
  check_side(transfer.to, transfer.from, false, transfer, queue);
  if (transfer.is_fill()) check_fill(transfer, queue);
  if (transfer.from.memory != nullptr && transfer.to.memory != nullptr) check_copy(transfer);
  return transfer;
}

}  // namespace clslice
