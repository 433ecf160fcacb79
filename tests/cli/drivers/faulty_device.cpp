// A layer whose copies start at the wrong place unless they start at zero, and which crashes on building a program
// that has been rewritten to suspend.
#include <csignal>
#include <string_view>

#include "layer/below/layer_kit.hpp"

namespace {

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t /*from_offset*/, size_t to_offset,
                   size_t bytes, cl_uint waits, const cl_event* list, cl_event* event) {
  return next.clEnqueueCopyBuffer(queue, from, to, 0, to_offset, bytes, waits, list, event);
}

cl_program create_program(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                          cl_int* status) {
  const std::string_view text = lengths != nullptr ? std::string_view(texts[0], lengths[0]) : texts[0];
  if (text.find("CLSLICE_STOP") != std::string_view::npos) std::raise(SIGKILL);
  return next.clCreateProgramWithSource(context, count, texts, lengths, status);
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
  ours.clEnqueueCopyBuffer = copy_buffer;
  ours.clCreateProgramWithSource = create_program;
}
