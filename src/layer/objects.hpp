#pragma once

#include <string_view>

namespace clslice::layer {

/// Whether a kernel argument's bytes are the handle of a memory object or sampler that the program holds. That keeps a
/// buffer's address from passing for a loop count when costs are recalled. Objects from extensions are not known.
bool is_live_object(std::string_view bytes);

}  // namespace clslice::layer
