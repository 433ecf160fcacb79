#pragma once

#include <array>
#include <string>

#include "slicing/geometry.hpp"

namespace clslice {

/// How a slice tells cl/prelude.cl about the whole launch.
///
/// A slice is enqueued in three dimensions, and its three global offsets are used to carry data, 30 bits in each. A
/// layout says where each field lies in those 90 bits. It is compiled into a twin, which then serves every launch that
/// fits the layout. A field's value is a compiled-in base plus the bits that the offsets carry, so some layout exists
/// for any launch, however large.
class Layout {
 public:
  /// Fits uniform launches with no offset, of up to 2^30 groups and under 2^25 x 2^17 x 2^11.
  static Layout general();

  /// Fits uniform one-dimensional launches with no offset, of under 2^30 groups. Its twin does the least arithmetic.
  static Layout linear();

  /// Fits uniform two-dimensional launches with no offset, of up to 2^26 groups and under 2^13 x 2^15. Its twin needs
  /// no division, which in a light kernel costs as much as the kernel itself.
  static Layout planar();

  /// The first of the linear, planar and general layouts that `launch` fits. Otherwise a custom layout that fits it,
  /// and that uses its spare bits to fit many similar launches.
  static Layout for_launch(const Geometry& launch);

  bool fits(const Geometry& launch) const;

  /// Whether the launch fits this layout, and fits no layout with a faster twin.
  bool suits(const Geometry& launch) const;

  /// The enqueue that runs up to `limit` groups of a launch that fits, from `position` on.
  Geometry slice(const Geometry& launch, Count position, Count limit) const;

  /// The macros from which the prelude reads the fields.
  std::string definitions() const;

  /// Indices of fields. Those that exist per dimension take three in a row.
  enum FieldId : unsigned {
    first = 0,  ///< The index in its region of the slice's first group.
    full_groups = 1,
    offset = 4,
    short_size = 7,
    local_size = 10,  ///< Zero in a dimension without short groups, where get_local_size already says it.
    edges = 13,
    dimensions = 14,
    half_run_bits = 15,
    stripe_bits = 16,

    /// With the next field, it divides by the number of groups along x. Only the planar layout carries these two.
    reciprocal = 17,

    reciprocal_shift = 18,
    field_count = 19,
  };
  using Values = std::array<Count, field_count>;

  /// What the prelude reads from these words.
  Values decode(const Triple& words) const;

 private:
  enum class Kind { linear, planar, other };

  struct Field {
    Count base = 0;
    unsigned position = 0;
    unsigned width = 0;
  };

  bool is_planar() const { return kind_ == Kind::planar; }
  Values values_of(const Geometry& launch) const;
  unsigned used_bits() const;
  void widen(const Geometry& launch);
  void narrow(const Values& values);

  Kind kind_ = Kind::other;
  std::array<Field, field_count> fields_{};
};

}  // namespace clslice
