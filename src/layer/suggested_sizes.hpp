// cl_khr_suggested_local_work_size tells a program what local size the driver picks for a launch that gives none. A
// program that can ask may size its buffers by the answer, so its slices have to use that size.
#pragma once

#include <optional>
#include <string_view>

#include "intake/program_queue.hpp"
#include "intake/range_check.hpp"

namespace clslice::layer {

/// Called for each extension function that the program looks up and finds.
void note_lookup(std::string_view name);

/// Nothing unless the program can call the function, and the driver answers.
std::optional<std::array<std::size_t, 3>> suggested_local_size(const ProgramQueue& queue, cl_kernel kernel,
                                                               const RawRange& range);

}  // namespace clslice::layer
