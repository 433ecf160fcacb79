// Maps a copy or a fill of the API to one of OpenCL's transfer commands. Both functions throw Error.
#pragma once

#include "clslice/location.hpp"
#include "driver/transfer.hpp"

namespace clslice {

Transfer copy_between(const Location& from, const Location& to, const Extent& region);

/// The result points into `pattern`.
Transfer fill_of(const Location& to, const Argument& pattern, const Extent& region);

}  // namespace clslice
