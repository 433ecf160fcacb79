// What cl/prelude.cl computes on a device, done on the host.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "slicing/layout.hpp"

namespace clslice::sim {

/// What the work-item functions tell a work-group.
struct Group {
  Triple id;
  Triple first_item;  ///< The global id of its item (0, 0, 0).
};

/// The group with `index` in an enqueue of an ordinary program.
Group plain_group(const Geometry& enqueue, Count index);

/// The position of the group with `index` in an enqueue of a twin, relative to the first group.
Count place_in_slice(const Layout::Values& fields, const Geometry& enqueue, Count index);

/// The group with `index` in an enqueue of a twin, whose offsets hold `fields`.
Group twin_group(const Layout::Values& fields, const Geometry& enqueue, Count index);

/// The CLSLICE_* macros of a twin. They are parsed from its source, so they are independent of the Layout that wrote
/// them.
class Macros {
 public:
  /// Empty if `source` is not a twin's.
  static std::optional<Macros> read(std::string_view source);

  Layout::Values evaluate(const Triple& words) const;

 private:
  struct Term {
    unsigned field;
    unsigned word;
    unsigned right_shift;
    Count mask;
    unsigned left_shift;
  };

  Count type_mask_ = 0;
  Layout::Values bases_{};
  std::vector<Term> terms_;
};

}  // namespace clslice::sim
