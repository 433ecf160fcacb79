// Memory that a test holds twice: in OpenCL, and on the host, where plain loops work out what a transfer should do.
#pragma once

#include <array>
#include <random>

#include "fixture.hpp"

using Bytes = std::vector<unsigned char>;
using Triple = std::array<std::size_t, 3>;

/// Where a box of bytes lies within linear memory.
struct Placement {
  Triple origin{};  ///< In bytes, rows and planes.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  std::size_t offset_of(std::size_t row, std::size_t plane) const {
    return origin[0] + (origin[1] + row) * row_pitch + (origin[2] + plane) * slice_pitch;
  }
};

/// `box` is in bytes, rows and planes.
void copy_box(const Bytes& from, const Placement& source_place, Bytes& to, const Placement& target_place,
              const Triple& box);

void fill_box(Bytes& to, const Placement& place, const Triple& box, const Bytes& pattern);

testing::AssertionResult are_same_bytes(const Bytes& actual, const Bytes& expected);

/// Seeded choices, which are the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool flip() { return below(2) == 0; }
  std::size_t one_of(std::initializer_list<std::size_t> choices) { return choices.begin()[below(choices.size())]; }
  Bytes bytes(std::size_t count);

 private:
  std::mt19937 engine_;
};

/// A buffer, or a sub-buffer in the middle of a larger one.
struct ModelBuffer {
  ModelBuffer(const cl::Context& context, Dice& dice, std::size_t size, bool may_be_sub_buffer = true);

  /// It covers the parent too, whose other bytes must not have changed.
  testing::AssertionResult is_as_expected(const cl::CommandQueue& reader) const;

  Bytes expected;
  cl::Buffer handle;

 private:
  Bytes with_margins() const;

  Bytes margin_;
  cl::Buffer parent_;
};

struct PixelFormat {
  cl_image_format format;
  std::size_t channel_bytes;
  std::size_t bytes;
};

/// An image that has room for `region`, in pixels, at `origin`.
struct ModelImage {
  ModelImage(const cl::Context& context, Dice& dice, cl_mem_object_type type, const PixelFormat& pixel,
             const Triple& region);

  testing::AssertionResult is_as_expected(const cl::CommandQueue& reader) const;

  Triple origin{};
  Placement place;
  Bytes expected;
  cl::Memory handle;

 private:
  Triple size_{};
  cl::Buffer storage_;
};
