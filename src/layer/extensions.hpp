// The extensions that a program is told of, and the extension functions that it asks for.
#pragma once

#include <string>

namespace clslice::layer {

/// Whether the program has looked up a function that sets a kernel's arguments where the layer cannot see.
bool has_unseen_arguments();

/// Warns, once for each function, that the work which it enqueues goes to the driver as it is.
void warn_of_unsliced_work(const std::string& function) noexcept;

}  // namespace clslice::layer
