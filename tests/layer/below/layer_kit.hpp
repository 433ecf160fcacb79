// What the layers under clslice have in common. Each is one translation unit, which includes this once.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <tuple>
#include <type_traits>

#define EXPORT extern "C" __attribute__((visibility("default")))

/// The driver, or the next layer down.
inline cl_icd_dispatch next;

enum class CommandKind { launch, transfer, mapping, wait };

/// The arguments that all enqueues share. A layer may change the wait list.
struct Command {
  CommandKind kind;
  cl_command_queue queue;
  bool blocks;
  cl_uint& wait_count;
  const cl_event*& wait_list;
  cl_event* event;
};

/// Stands for the enqueue function `Entry`. It makes a `Scope` from the Command, calls the driver, and on success calls
/// the scope's `enqueued`.
template <class Scope, auto Entry, CommandKind Kind, bool CanBlock, class Result, class... Arguments>
Result enqueue_within(Arguments... arguments) {
  constexpr bool returns_pointer = std::is_pointer_v<Result>;  // Its last argument is then for the status.
  constexpr std::size_t event_index = sizeof...(Arguments) - (returns_pointer ? 2 : 1);
  const auto all = std::tie(arguments...);
  Command command{Kind,
                  std::get<0>(all),
                  false,
                  std::get<event_index - 2>(all),
                  std::get<event_index - 1>(all),
                  std::get<event_index>(all)};
  if constexpr (CanBlock) command.blocks = std::get<2>(all) != CL_FALSE;
  Scope scope(command);
  const Result result = (next.*Entry)(arguments...);
  if (returns_pointer ? result != Result{} : result == Result{}) scope.enqueued(command);
  return result;
}

template <class Scope, auto Entry, CommandKind Kind, bool CanBlock = false>
void wrap_enqueue(cl_icd_dispatch& table) {
  table.*Entry = enqueue_within<Scope, Entry, Kind, CanBlock>;
}

/// Wraps the enqueues of OpenCL 1.2 that clslice and the tests use.
template <class Scope>
void wrap_enqueues(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  wrap_enqueue<Scope, &Table::clEnqueueNDRangeKernel, CommandKind::launch>(table);
  wrap_enqueue<Scope, &Table::clEnqueueTask, CommandKind::launch>(table);
  wrap_enqueue<Scope, &Table::clEnqueueReadBuffer, CommandKind::transfer, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueWriteBuffer, CommandKind::transfer, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueCopyBuffer, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueFillBuffer, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueReadBufferRect, CommandKind::transfer, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueWriteBufferRect, CommandKind::transfer, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueCopyBufferRect, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueReadImage, CommandKind::transfer, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueWriteImage, CommandKind::transfer, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueCopyImage, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueFillImage, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueCopyImageToBuffer, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueCopyBufferToImage, CommandKind::transfer>(table);
  wrap_enqueue<Scope, &Table::clEnqueueMapBuffer, CommandKind::mapping, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueMapImage, CommandKind::mapping, true>(table);
  wrap_enqueue<Scope, &Table::clEnqueueUnmapMemObject, CommandKind::mapping>(table);
  wrap_enqueue<Scope, &Table::clEnqueueMarkerWithWaitList, CommandKind::wait>(table);
  wrap_enqueue<Scope, &Table::clEnqueueBarrierWithWaitList, CommandKind::wait>(table);
}

inline bool is_unfinished(cl_event event) {
  cl_int status = CL_COMPLETE;
  next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status > CL_COMPLETE;
}

inline cl_context context_of(cl_command_queue queue) {
  cl_context context = nullptr;
  next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr);
  return context;
}

inline cl_int give_text(const std::string& text, size_t capacity, void* value, size_t* size) {
  if (value != nullptr && capacity <= text.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, text.c_str(), text.size() + 1);
  if (size != nullptr) *size = text.size() + 1;
  return CL_SUCCESS;
}

/// Each layer defines this. Its table starts as a copy of `next`.
static void install(cl_icd_dispatch& ours);

// NOLINTBEGIN(misc-definitions-in-headers)
EXPORT cl_int clGetLayerInfo(cl_uint query, size_t /*capacity*/, void* value, size_t* size) {
  constexpr cl_uint api_version_query = 0x4240;
  if (query != api_version_query) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_uint*>(value) = 100;
  if (size != nullptr) *size = sizeof(cl_uint);
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below, cl_uint* count,
                          const cl_icd_dispatch** table) {
  static cl_icd_dispatch ours;
  *count = std::min<cl_uint>(entries, sizeof next / sizeof(void*));
  std::memcpy(&next, below, *count * sizeof(void*));
  ours = next;
  install(ours);
  *table = &ours;
  return CL_SUCCESS;
}
// NOLINTEND(misc-definitions-in-headers)
