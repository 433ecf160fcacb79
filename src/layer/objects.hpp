#pragma once

#include <optional>
#include <string_view>

#include "driver/arguments.hpp"

namespace clslice::layer {

/// Set if a kernel argument's bytes are the handle of a memory object or sampler that the program holds. That keeps a
/// buffer's address from being mistaken for a loop count when costs are looked up. Objects from extensions are not
/// known.
std::optional<ArgumentType> type_of_live_object(std::string_view bytes);

}  // namespace clslice::layer
