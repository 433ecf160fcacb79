// The public calls that turn the layer on from inside a program.

#include "clslice/intercept.hpp"

#include "core/errors.hpp"
#include "layer/layer.hpp"
#include "layer/loading.hpp"
#include "layer/queues.hpp"

namespace clslice {

void intercept(const Options& options) {
  layer::configure(options);
  layer::set_only_watching(false);
  if (!layer::is_installed()) layer::load_layer_now();
  if (layer::is_installed()) return;
  if (all_devices().empty()) throw failure(CL_DEVICE_NOT_FOUND, "there is no OpenCL device; clslice doctor says why");
  throw failure(0,
                "clslice cannot intercept OpenCL calls: the program has made one already, or its libOpenCL does not "
                "load layers. Call intercept() first, or start the program with clslice run");
}

void exempt(Borrowed<cl_command_queue> queue) {
  if (queue.get() == nullptr) throw bad_input(CL_INVALID_COMMAND_QUEUE, "the queue is empty; create it first");
  if (layer::is_installed()) layer::queue_record(queue.get())->is_exempt = true;
}

}  // namespace clslice
