#pragma once

#include <string>

#include "driver/gate.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// A fill, copy, read or write of a buffer or an image, as one of the 13 clEnqueue calls takes it. It owns nothing.
struct Transfer {
  /// Where the data is: a memory object, or else host memory. A fill has no source.
  struct Side {
    cl_mem memory = nullptr;
    void* host = nullptr;
    Triple origin{0, 0, 0};  ///< In pixels for an image, and else in bytes, rows and slices.
    Count row_pitch = 0;     ///< For a rectangular form, and for the other side of an image.
    Count slice_pitch = 0;
  };

  cl_command_type type = 0;
  Side from;
  Side to;
  Triple region{1, 1, 1};  ///< In pixels if either side is an image.
  const void* pattern = nullptr;
  std::size_t pattern_bytes = 0;
  Count pixel_bytes = 1;

  bool reads_image() const;
  bool writes_image() const;
  bool has_image() const { return reads_image() || writes_image(); }
  bool is_rectangular() const;
  bool is_fill() const { return type == CL_COMMAND_FILL_BUFFER || type == CL_COMMAND_FILL_IMAGE; }

  Count bytes() const { return region[0] * region[1] * region[2] * pixel_bytes; }

  /// The box of `size` that starts at `offset` in the region. The pitches and the pixel's size must have been filled
  /// in. Between an image and a buffer the box must be contiguous in the buffer.
  Transfer part(const Triple& offset, const Triple& size) const;

  /// Does not block. Returns the driver's status.
  cl_int enqueue(cl_command_queue queue, EventHandle& event) const;
};

/// A name such as "(copy buffer)", which cannot be the name of a kernel.
std::string transfer_name(cl_command_type type);

}  // namespace clslice
