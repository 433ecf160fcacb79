#include "driver/transfer.hpp"

#include "driver/commands.hpp"

namespace clslice {

bool Transfer::reads_image() const {
  return type == CL_COMMAND_READ_IMAGE || type == CL_COMMAND_COPY_IMAGE || type == CL_COMMAND_COPY_IMAGE_TO_BUFFER;
}

bool Transfer::writes_image() const {
  return type == CL_COMMAND_WRITE_IMAGE || type == CL_COMMAND_COPY_IMAGE || type == CL_COMMAND_COPY_BUFFER_TO_IMAGE ||
         type == CL_COMMAND_FILL_IMAGE;
}

bool Transfer::is_rectangular() const {
  return type == CL_COMMAND_READ_BUFFER_RECT || type == CL_COMMAND_WRITE_BUFFER_RECT ||
         type == CL_COMMAND_COPY_BUFFER_RECT;
}

Transfer Transfer::part(const Triple& offset, const Triple& size) const {
  const auto advanced = [&](Side side, bool is_image) {
    if (is_image || is_rectangular()) {
      for (unsigned d = 0; d < 3; ++d) side.origin[d] += offset[d];
    } else {
      side.origin[0] += offset[0] * pixel_bytes + offset[1] * side.row_pitch + offset[2] * side.slice_pitch;
    }
    return side;
  };
  Transfer result = *this;
  result.from = advanced(from, reads_image());
  result.to = advanced(to, writes_image());
  result.region = size;
  return result;
}

cl_int Transfer::enqueue(cl_command_queue queue, EventHandle& event) const {
  const auto source = as_sizes(from.origin);
  const auto target = as_sizes(to.origin);
  const auto size = as_sizes(region);
  const auto [from_row, from_slice, to_row, to_slice] =
      std::array{static_cast<std::size_t>(from.row_pitch), static_cast<std::size_t>(from.slice_pitch),
                 static_cast<std::size_t>(to.row_pitch), static_cast<std::size_t>(to.slice_pitch)};
  const auto host_at = [](const Side& side) { return static_cast<char*>(side.host) + side.origin[0]; };
  const auto call = [&](auto function, auto... arguments) {
    return function(queue, arguments..., cl_uint{0}, nullptr, event.out());
  };
  const DriverTable& table = driver();
  constexpr cl_bool blocks = CL_FALSE;

  switch (type) {
    case CL_COMMAND_READ_BUFFER:
      return call(table.clEnqueueReadBuffer, from.memory, blocks, source[0], size[0], host_at(to));
    case CL_COMMAND_WRITE_BUFFER:
      return call(table.clEnqueueWriteBuffer, to.memory, blocks, target[0], size[0], host_at(from));
    case CL_COMMAND_COPY_BUFFER:
      return call(table.clEnqueueCopyBuffer, from.memory, to.memory, source[0], target[0], size[0]);
    case CL_COMMAND_FILL_BUFFER:
      return call(table.clEnqueueFillBuffer, to.memory, pattern, pattern_bytes, target[0], size[0]);
    case CL_COMMAND_READ_BUFFER_RECT:
      return call(table.clEnqueueReadBufferRect, from.memory, blocks, source.data(), target.data(), size.data(),
                  from_row, from_slice, to_row, to_slice, to.host);
    case CL_COMMAND_WRITE_BUFFER_RECT:
      return call(table.clEnqueueWriteBufferRect, to.memory, blocks, target.data(), source.data(), size.data(), to_row,
                  to_slice, from_row, from_slice, from.host);
    case CL_COMMAND_COPY_BUFFER_RECT:
      return call(table.clEnqueueCopyBufferRect, from.memory, to.memory, source.data(), target.data(), size.data(),
                  from_row, from_slice, to_row, to_slice);
    case CL_COMMAND_READ_IMAGE:
      return call(table.clEnqueueReadImage, from.memory, blocks, source.data(), size.data(), to_row, to_slice,
                  host_at(to));
    case CL_COMMAND_WRITE_IMAGE:
      return call(table.clEnqueueWriteImage, to.memory, blocks, target.data(), size.data(), from_row, from_slice,
                  host_at(from));
    case CL_COMMAND_COPY_IMAGE:
      return call(table.clEnqueueCopyImage, from.memory, to.memory, source.data(), target.data(), size.data());
    case CL_COMMAND_FILL_IMAGE:
      return call(table.clEnqueueFillImage, to.memory, pattern, target.data(), size.data());
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
      return call(table.clEnqueueCopyImageToBuffer, from.memory, to.memory, source.data(), size.data(), target[0]);
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE:
      return call(table.clEnqueueCopyBufferToImage, from.memory, to.memory, source[0], target.data(), size.data());
    default:
      return CL_INVALID_OPERATION;
  }
}

std::string transfer_name(cl_command_type type) {
  constexpr std::pair<cl_command_type, const char*> names[] = {
      {CL_COMMAND_READ_BUFFER, "(read buffer)"},
      {CL_COMMAND_WRITE_BUFFER, "(write buffer)"},
      {CL_COMMAND_COPY_BUFFER, "(copy buffer)"},
      {CL_COMMAND_FILL_BUFFER, "(fill buffer)"},
      {CL_COMMAND_READ_BUFFER_RECT, "(read buffer rect)"},
      {CL_COMMAND_WRITE_BUFFER_RECT, "(write buffer rect)"},
      {CL_COMMAND_COPY_BUFFER_RECT, "(copy buffer rect)"},
      {CL_COMMAND_READ_IMAGE, "(read image)"},
      {CL_COMMAND_WRITE_IMAGE, "(write image)"},
      {CL_COMMAND_COPY_IMAGE, "(copy image)"},
      {CL_COMMAND_FILL_IMAGE, "(fill image)"},
      {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "(copy image to buffer)"},
      {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "(copy buffer to image)"}};
  for (const auto& [known, name] : names) {
    if (known == type) return name;
  }
  return "(transfer)";
}

}  // namespace clslice
