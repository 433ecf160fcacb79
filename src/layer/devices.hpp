// Extensions give the program entry points of the driver's that do not pass through the layer.
#pragma once

namespace clslice::layer {

/// Whether the program can set kernel arguments that we do not see.
bool has_unseen_arguments();

}  // namespace clslice::layer
