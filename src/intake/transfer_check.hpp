#pragma once

#include "driver/transfer.hpp"

namespace clslice {

/// The transfer with its pitches and pixel size filled in. Slicing would hide from the driver that the whole transfer
/// is invalid, so that is checked here. Throws an Error with the code that the specification gives. It also throws for
/// the few valid transfers that it cannot check, such as those of a mipmap's lower levels.
Transfer checked_transfer(Transfer transfer, const QueueInfo& queue);

/// Whether the memory object is an image. Throws Error.
bool is_image(cl_mem memory);

}  // namespace clslice
