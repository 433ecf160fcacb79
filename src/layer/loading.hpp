// How a program has its own loader load the layer, and what the layer then slices.
#pragma once

namespace clslice::layer {

/// Names this library in OPENCL_LAYERS, which a loader reads once, in the process's first OpenCL call.
void ask_for_layer();

/// Whether OPENCL_LAYERS names the layer, or the stand-in library is there to load it.
bool is_layer_expected();

/// Restores OPENCL_LAYERS, so that child processes are not affected.
void withdraw_request();

/// Asks, and makes the first OpenCL call.
void load_layer_now();

/// Whether a loader has loaded a driver, and so has read its list of layers.
bool has_loader_started();

/// While the layer only watches, the commands of OpenCL's own calls go to the driver as those of an exempt queue do.
void set_only_watching(bool is_on);
bool is_only_watching();

}  // namespace clslice::layer
