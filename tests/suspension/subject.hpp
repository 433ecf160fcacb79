#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace clslice::suspension {

/// Every array, and every work-item's share of a buffer or of local memory, has this many uints.
constexpr unsigned region_cells = 4;
constexpr unsigned input_cells = 64;
constexpr unsigned image_side = 4;

/// The argument `n` of the kernel and of each helper is at most this, so it can bound a loop as it is.
constexpr unsigned most_n = 5;

/// Valid shapes that some driver gets wrong without clslice. Each is allowed in only a part of the programs, and such a
/// driver passes over those, so that a seed stands for one program everywhere.
struct Hazards {
  /// Barriers under a condition, in nested loops, or in a loop with jumps. PoCL 3.1 miscompiles them, or hangs.
  bool branches_around_barriers = false;
  /// PoCL 3.1 miscompiles some switches in or after a loop that items leave at different times, even without barriers.
  bool switches = false;
  /// Assignments that ignore the old value. Where items leave a loop at different times, llvmpipe 22.3 goes on
  /// computing such a variable for those that have left.
  bool overwrites = false;
  /// A helper changes a struct that it got by value. rusticl 22.3 changes the caller's.
  bool changes_record_parameters = false;
  /// rusticl 22.3 often aborts in its SPIR-V translator on a helper that takes an image.
  bool passes_images = false;
};

/// A random program whose results are exactly defined, and a launch of its kernel:
///   NAME(global uint* out, global uint* cells, global uint* sums, global const uint* in, constant uint* table,
///     uint n, uint m [, local uint* scratch] [, read_only image2d_t image, sampler_t sampler])
/// `out` has a uint for each work-item and `cells` a region; `sums` is one region, for atomics.
struct Subject {
  std::string name;    ///< Holds the seed, so that a driver's reports do too.
  std::string header;  ///< To be found as `header_name`. May be empty.
  /// The kernel is in the first. They can be compiled apart and linked, or joined into one source.
  std::vector<std::string> units;
  bool has_local_memory = false;
  bool has_image = false;
  Hazards hazards;

  unsigned dimensions = 1;
  std::array<std::size_t, 3> offset{0, 0, 0};
  std::array<std::size_t, 3> local{1, 1, 1};
  std::array<std::size_t, 3> groups{1, 1, 1};
  std::uint32_t n = 0;
  std::uint32_t m = 0;

  std::size_t group_items() const { return local[0] * local[1] * local[2]; }
  std::size_t total_groups() const { return groups[0] * groups[1] * groups[2]; }
};

constexpr const char* header_name = "common.h";

/// The same on every platform.
Subject generate(std::uint64_t seed);

}  // namespace clslice::suspension
