// Which devices the layer slices on. Normally that is all of them. But if the layer is in the program only because it
// is enabled for the whole session, it leaves CPU devices alone, since they freeze nothing. See
// docs/reference/enable.md.
#pragma once

#include <CL/cl.h>

#include <optional>
#include <string>

namespace clslice::layer {

/// Reads the variables and the program's rule. If they turn clslice off, returns a sentence that says so. Throws Error.
std::optional<std::string> choose_scope();

/// For a program that uses clslice's API, and so has not got the layer from the session alone.
void take_on_all_devices();

/// The same for one that asks to be intercepted, which also overrides a variable or a rule that turns clslice off.
void insist_on_layer();

/// Whether calls about this object should go straight to the driver. A context or a platform is left alone if all its
/// devices are.
bool is_left_alone(cl_device_id device) noexcept;
bool is_left_alone(cl_command_queue queue) noexcept;
bool is_left_alone(cl_context context) noexcept;
bool is_left_alone(cl_platform_id platform) noexcept;

void note_queue_in_scope();

/// Whether nobody asked for the layer in this program, and the program has no queue yet. Some, such as clinfo, build a
/// kernel only to ask the driver about it, and should not pay for threads and a compiler.
bool may_only_be_listing();

}  // namespace clslice::layer
