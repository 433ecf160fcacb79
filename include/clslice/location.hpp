// Where a transfer takes its data from, or puts it. See Dispatcher::copy.
#pragma once

#include <cstddef>

#include "clslice/launch.hpp"

namespace clslice {

/// A place in a buffer, an image or host memory. It owns nothing.
///
/// The origin is in pixels for an image, and otherwise is a byte offset, a row and a 2D plane. The pitches are those of
/// the rectangular OpenCL calls: the bytes from one row or plane to the next, or 0 if they are packed. An image takes
/// no pitches.
class Location {
 public:
  template <class Memory, class = std::enable_if_t<std::is_convertible_v<const Memory&, Borrowed<cl_mem>>>>
  Location(const Memory& memory, const Extent& origin = {}, std::size_t row_pitch = 0, std::size_t slice_pitch = 0)
      : memory_(Borrowed<cl_mem>(memory).get()), origin_(origin), row_pitch_(row_pitch), slice_pitch_(slice_pitch) {}

  /// Host memory, which has to stay valid until the job has ended.
  static Location host(void* data, const Extent& origin = {}, std::size_t row_pitch = 0, std::size_t slice_pitch = 0) {
    Location location(cl_mem{}, origin, row_pitch, slice_pitch);
    location.host_ = data;
    return location;
  }

  /// The same, for a source only.
  static Location host(const void* data, const Extent& origin = {}, std::size_t row_pitch = 0,
                       std::size_t slice_pitch = 0) {
    Location location = host(const_cast<void*>(data), origin, row_pitch, slice_pitch);
    location.is_read_only_ = true;
    return location;
  }

  cl_mem memory() const { return memory_; }
  void* host_data() const { return host_; }
  bool is_read_only() const { return is_read_only_; }
  const Extent& origin() const { return origin_; }
  std::size_t row_pitch() const { return row_pitch_; }
  std::size_t slice_pitch() const { return slice_pitch_; }

 private:
  cl_mem memory_;
  void* host_ = nullptr;
  bool is_read_only_ = false;
  Extent origin_;
  std::size_t row_pitch_;
  std::size_t slice_pitch_;
};

}  // namespace clslice
