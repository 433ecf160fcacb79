// The public calls that turn the layer on from inside a program.

#include "clslice/intercept.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "layer/layer.hpp"
#include "layer/queues.hpp"

namespace clslice {
namespace {

/// The loader reads its list of layers once, in the process's first OpenCL call.
void start_loader_with_layer() {
  constexpr const char* variable = "OPENCL_LAYERS";
  Dl_info library{};
  if (dladdr(reinterpret_cast<const void*>(&start_loader_with_layer), &library) == 0) return;

  const char* value = std::getenv(variable);
  const std::optional<std::string> others = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  const bool has_others = others && !others->empty();
  setenv(variable, ((has_others ? *others + ':' : "") + library.dli_fname).c_str(), 1);
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  // Children are not ours to change.
  others ? setenv(variable, others->c_str(), 1) : unsetenv(variable);
}

}  // namespace

void intercept(const Options& options) {
  layer::configure(options);
  if (!layer::is_installed()) start_loader_with_layer();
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
