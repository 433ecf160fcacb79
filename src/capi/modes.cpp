// The C API: bringing the layer into the process.

#include <cstdlib>

#include "capi/calls.hpp"
#include "core/option_table.hpp"
#include "layer/exit.hpp"
#include "layer/loading.hpp"
#include "layer/queues.hpp"
#include "layer/routes.hpp"
#include "layer/scope.hpp"

namespace clslice::capi {
namespace {

void check_in_time() {
  if (!layer::has_loader_started()) return;
  throw failure(CLSLICE_TOO_LATE,
                "it is too late to load clslice's layer, because the program has made an OpenCL call already. Ask for "
                "it before the first one, or start the program with clslice run");
}

/// Returns whether the layer has yet to be loaded.
bool prepare_to_intercept() {
  check_not_forked();
  options_from_variables(secure_getenv);  // The layer would only warn of a bad one.
  if (!layer::is_installed()) check_in_time();
  layer::insist_on_layer();
  layer::expect_job_control();
  layer::set_only_watching(false);
  return !layer::is_installed();
}

}  // namespace

extern "C" {

CLSLICE_C_API int32_t clslice_get_mode() {
  if (layer::is_forked_child()) return CLSLICE_MODE_FORKED;
  if (!layer::is_installed()) return layer::is_layer_expected() ? CLSLICE_MODE_PENDING : CLSLICE_MODE_OFF;
  return layer::is_only_watching() ? CLSLICE_MODE_WATCHING : CLSLICE_MODE_INTERCEPTING;
}

CLSLICE_C_API clslice_status clslice_intercept() {
  return guarded([] {
    if (prepare_to_intercept()) layer::load_layer_now();
    if (layer::is_installed()) return;
    if (all_devices().empty()) throw failure(CL_DEVICE_NOT_FOUND, "there is no OpenCL device; clslice doctor says why");
    throw failure(CLSLICE_NO_LAYER, "the program's libOpenCL loads no layers; start the program with clslice run");
  });
}

CLSLICE_C_API clslice_status clslice_intercept_lazily() {
  return guarded([] {
    if (prepare_to_intercept()) layer::ask_for_layer();
  });
}

CLSLICE_C_API clslice_status clslice_watch() {
  return guarded([] {
    layer::take_on_all_devices();
    if (layer::is_installed() || layer::is_layer_expected()) return;
    check_in_time();
    layer::set_only_watching(true);
    layer::ask_for_layer();
  });
}

CLSLICE_C_API clslice_status clslice_set_exempt(cl_command_queue queue, int32_t is_exempt) {
  return guarded([&] {
    required_runtime();
    layer::queue_record(required(queue, "the queue", CL_INVALID_COMMAND_QUEUE))->is_exempt = is_exempt != 0;
  });
}
}

}  // namespace clslice::capi
