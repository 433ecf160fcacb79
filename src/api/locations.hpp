// Which of OpenCL's transfers a copy or a fill of the API's is. Both throw Error.
#pragma once

#include "clslice/location.hpp"
#include "driver/transfer.hpp"

namespace clslice {

Transfer copy_between(const Location& from, const Location& to, const Extent& region);

/// The result points into `pattern`.
Transfer fill_of(const Location& to, const Argument& pattern, const Extent& region);

}  // namespace clslice
