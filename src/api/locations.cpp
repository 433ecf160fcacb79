#include "api/locations.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "intake/transfer_check.hpp"

namespace clslice {
namespace {

enum class Storage { host, buffer, image };

Storage storage_of(const Location& location) {
  if (location.host_data() != nullptr) return Storage::host;
  if (location.memory() == nullptr) throw bad_input(CL_INVALID_MEM_OBJECT, "a location is empty");
  return is_image(location.memory()) ? Storage::image : Storage::buffer;
}

Triple triple_of(const Extent& extent, Count rest) {
  Triple triple{rest, rest, rest};
  std::copy_n(extent.data(), extent.dimensions(), triple.begin());
  return triple;
}

Transfer::Side side_of(const Location& location) {
  return {location.memory(), location.host_data(), triple_of(location.origin(), 0), location.row_pitch(),
          location.slice_pitch()};
}

bool has_pitches(const Transfer::Side& side) { return side.row_pitch != 0 || side.slice_pitch != 0; }
bool has_one_offset(const Transfer::Side& side) { return side.origin[1] == 0 && side.origin[2] == 0; }
bool is_linear(const Transfer::Side& side) { return has_one_offset(side) && !has_pitches(side); }

Transfer transfer_of(const Extent& region) {
  if (region.dimensions() == 0)
    throw bad_input(CL_INVALID_VALUE, "there is no region; give one of 1, 2 or 3 dimensions");
  Transfer transfer;
  transfer.region = triple_of(region, 1);
  return transfer;
}

void check_beside_image(const Transfer::Side& side, Storage storage) {
  if (storage == Storage::image && has_pitches(side)) throw bad_input(CL_INVALID_VALUE, "an image takes no pitches");
  if (storage == Storage::buffer && !is_linear(side))
    throw bad_input(CL_INVALID_VALUE,
                    "a buffer that is copied to or from an image is packed; give it one offset, and no pitches");
  if (storage == Storage::host && !has_one_offset(side))
    throw bad_input(CL_INVALID_VALUE, "host memory that is copied to or from an image takes one offset, in bytes");
}

}  // namespace

Transfer copy_between(const Location& from, const Location& to, const Extent& region) {
  // By the source's storage, and then the destination's.
  constexpr cl_command_type types[3][3] = {
      {0, CL_COMMAND_WRITE_BUFFER, CL_COMMAND_WRITE_IMAGE},
      {CL_COMMAND_READ_BUFFER, CL_COMMAND_COPY_BUFFER, CL_COMMAND_COPY_BUFFER_TO_IMAGE},
      {CL_COMMAND_READ_IMAGE, CL_COMMAND_COPY_IMAGE_TO_BUFFER, CL_COMMAND_COPY_IMAGE}};
  const Storage source = storage_of(from);
  const Storage target = storage_of(to);
  Transfer copy = transfer_of(region);
  copy.type = types[static_cast<int>(source)][static_cast<int>(target)];
  if (copy.type == 0) throw bad_input(CL_INVALID_MEM_OBJECT, "both locations are host memory");
  if (to.is_read_only()) throw bad_input(CL_INVALID_VALUE, "the destination is const");
  copy.from = side_of(from);
  copy.to = side_of(to);

  if (copy.has_image()) {
    check_beside_image(copy.from, source);
    check_beside_image(copy.to, target);
  } else if (region.dimensions() > 1 || !is_linear(copy.from) || !is_linear(copy.to)) {
    copy.type = source == Storage::host   ? CL_COMMAND_WRITE_BUFFER_RECT
                : target == Storage::host ? CL_COMMAND_READ_BUFFER_RECT
                                          : CL_COMMAND_COPY_BUFFER_RECT;
  }
  return copy;
}

Transfer fill_of(const Location& to, const Argument& pattern, const Extent& region) {
  const Storage target = storage_of(to);
  if (target == Storage::host) throw bad_input(CL_INVALID_MEM_OBJECT, "the location is host memory");
  if (pattern.kind() != Argument::Kind::value) throw bad_input(CL_INVALID_VALUE, "the pattern is not a plain value");
  Transfer fill = transfer_of(region);
  fill.type = target == Storage::image ? CL_COMMAND_FILL_IMAGE : CL_COMMAND_FILL_BUFFER;
  fill.to = side_of(to);
  fill.pattern = pattern.bytes().data();
  fill.pattern_bytes = pattern.bytes().size();
  if (target == Storage::image) check_beside_image(fill.to, target);
  if (target == Storage::buffer && (!is_linear(fill.to) || fill.region[1] != 1 || fill.region[2] != 1))
    throw bad_input(CL_INVALID_VALUE, "OpenCL fills a buffer in one dimension only; give one offset and one size");
  return fill;
}

}  // namespace clslice
