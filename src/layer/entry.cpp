// The handshake with an ICD loader, or with the stand-in library. Older headers do not declare it.

#include <algorithm>

#include "layer/answer.hpp"
#include "layer/exit.hpp"
#include "layer/layer.hpp"

namespace {

constexpr cl_uint layer_api_version_query = 0x4240;
constexpr cl_uint layer_name_query = 0x4241;
constexpr cl_uint layer_api_version = 100;
constexpr cl_uint table_entries = sizeof(clslice::DriverTable) / sizeof(void*);

cl_int init_layer(cl_uint entries, const clslice::DriverTable* next, cl_uint* our_entries,
                  const clslice::DriverTable** ours) {
  if (next == nullptr || our_entries == nullptr || ours == nullptr) return CL_INVALID_VALUE;
  // The loader's table may be shorter than ours, or longer.
  clslice::DriverTable known{};
  *our_entries = std::min(entries, table_entries);
  std::memcpy(&known, next, *our_entries * sizeof(void*));
  try {
    *ours = clslice::layer::install(known);
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace

extern "C" {

CLSLICE_API cl_int clGetLayerInfo(cl_uint query, std::size_t capacity, void* value, std::size_t* size) {
  const clslice::layer::Answer answer{capacity, value, size};
  if (query == layer_api_version_query) return answer.give(layer_api_version);
  return query == layer_name_query ? answer.give("clslice") : CL_INVALID_VALUE;
}

CLSLICE_API cl_int clInitLayer(cl_uint entries, const clslice::DriverTable* next, cl_uint* our_entries,
                               const clslice::DriverTable** ours) {
  return init_layer(entries, next, our_entries, ours);
}

// A loader that calls this may unload its layers, and so forbids them to use atexit. This library is linked so that it
// stays loaded.
CLSLICE_API cl_int clInitLayerWithProperties(cl_uint entries, const clslice::DriverTable* next, cl_uint* our_entries,
                                             const clslice::DriverTable** ours, const cl_ulong* /*properties*/) {
  return init_layer(entries, next, our_entries, ours);
}

CLSLICE_API cl_int clDeinitLayer() {
  clslice::layer::park_for_exit();
  return CL_SUCCESS;
}
}
