#pragma once

#include <array>
#include <cstdint>

namespace clslice {

/// How a launch is cut. Status files hold these numbers.
enum class Route : std::uint8_t {
  whole,      ///< It is not cut, and is still paced.
  offsets,    ///< Slices of the program's own kernel, with no second build.
  rewritten,  ///< Slices of a twin that takes the launch's geometry as one more argument.
  prelude,    ///< Slices of a twin that is built behind cl/prelude.cl.
  suspended,  ///< The same, of a kernel that has been rewritten to stop inside its groups.
};

inline constexpr std::array route_names{"whole", "offsets", "rewritten", "prelude", "suspended"};

inline const char* name_of(Route route) { return route_names.at(static_cast<std::size_t>(route)); }

}  // namespace clslice
