#pragma once

#include "command/launch.hpp"
#include "intake/device.hpp"

namespace clslice {

/// Whether the verify option applies to the kernel's next launch, which must then be held.
bool is_due_for_verification(const Kernel& kernel);

/// The request for a launch. One that is due for verification is first tried whole and sliced, on copies of its memory,
/// and the user is told whether the results agree.
std::unique_ptr<Request> verified_request(Launch launch, const Geometry& geometry, Device& device);

}  // namespace clslice
