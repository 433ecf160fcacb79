// A layer between clslice and the driver. It counts calls, fails slices on request, and stands in for OpenGL sharing,
// SPIR-V and cl_khr_suggested_local_work_size.

#include <atomic>
#include <vector>

#include "driver_calls.hpp"
#include "layer_kit.hpp"

namespace {

// Relaxed, since anything stronger would order clslice's threads and hide their races from the Thread sanitizer.
template <class Value>
class Relaxed {
 public:
  constexpr Relaxed(Value value = {}) : value_(value) {}
  Value get() const { return value_.load(std::memory_order_relaxed); }
  Value exchange(Value value) { return value_.exchange(value, std::memory_order_relaxed); }
  Value add(Value change) { return value_.fetch_add(change, std::memory_order_relaxed); }

 private:
  std::atomic<Value> value_;
};

Relaxed<int> launches, transfers, waits, flushes, failed_flushes, watched_flushes, user_events, queues,
    launches_before_blocking, unset_user_events, most_unset_user_events;
Relaxed<bool> blocked_on_a_launch;
Relaxed<const void*> last_object_list;
Relaxed<cl_command_queue> watched_queue;
std::atomic<cl_event> last_launch{nullptr};  // Retained, while a queue is watched.

Relaxed<int> enqueues_until_failure{-1};
Relaxed<cl_event> doomed;

Relaxed<int> enqueues_until_failed_flush{-1};
Relaxed<cl_command_queue> unflushable_queue;
std::atomic<cl_event> slice_holder{nullptr};

bool counts_down_to_zero(Relaxed<int>& count) { return count.get() >= 0 && count.add(-1) == 0; }

void replace_last_launch(cl_event event) {
  if (event != nullptr) next.clRetainEvent(event);
  if (cl_event earlier = last_launch.exchange(event)) next.clReleaseEvent(earlier);
}

void note_blocking_call(cl_command_queue queue) {
  if (queue == nullptr || queue != watched_queue.get()) return;
  watched_queue.exchange(nullptr);
  launches_before_blocking.exchange(launches.get());
  if (cl_event event = last_launch.exchange(nullptr)) {
    blocked_on_a_launch.exchange(is_unfinished(event));
    next.clReleaseEvent(event);
  }
}

class CountedCommand {
 public:
  explicit CountedCommand(const Command& command) {
    if (command.blocks) note_blocking_call(command.queue);
    if (command.kind == CommandKind::transfer) transfers.add(1);
    if (command.kind == CommandKind::wait) waits.add(1);
    if (command.kind == CommandKind::wait && command.queue == watched_queue.get()) watched_flushes.exchange(0);
    if (command.kind != CommandKind::launch) return;
    launches.add(1);
    is_doomed_ = counts_down_to_zero(enqueues_until_failure);
    if (counts_down_to_zero(enqueues_until_failed_flush)) hold(command);
  }

  void enqueued(const Command& command) const {
    if (command.kind != CommandKind::launch || command.event == nullptr) return;
    if (is_doomed_) doomed.exchange(*command.event);
    if (watched_queue.get() != nullptr) replace_last_launch(*command.event);
  }

 private:
  void hold(const Command& command) {
    wait_list_.assign(command.wait_list, command.wait_list + command.wait_count);
    wait_list_.push_back(next.clCreateUserEvent(context_of(command.queue), nullptr));
    slice_holder = wait_list_.back();
    command.wait_list = wait_list_.data();
    ++command.wait_count;
    unflushable_queue.exchange(command.queue);
  }

  bool is_doomed_ = false;
  std::vector<cl_event> wait_list_;
};

cl_int flush(cl_command_queue queue) {
  flushes.add(1);
  if (queue == watched_queue.get()) watched_flushes.add(1);
  const cl_int status = next.clFlush(queue);
  if (queue == nullptr || queue != unflushable_queue.get()) return status;
  failed_flushes.add(1);
  return CL_OUT_OF_RESOURCES;
}

cl_int finish(cl_command_queue queue) {
  note_blocking_call(queue);
  return next.clFinish(queue);
}

cl_int get_event_info(cl_event event, cl_event_info query, size_t capacity, void* value, size_t* size) {
  const cl_int status = next.clGetEventInfo(event, query, capacity, value, size);
  if (event == doomed.get() && query == CL_EVENT_COMMAND_EXECUTION_STATUS &&
      *static_cast<cl_int*>(value) == CL_COMPLETE) {
    *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
    doomed.exchange(nullptr);
  }
  return status;
}

template <auto Entry, Relaxed<int>& Count, class Result, class... Arguments>
Result counted(Arguments... arguments) {
  Count.add(1);
  return (next.*Entry)(arguments...);
}

cl_event create_user_event(cl_context context, cl_int* status) {
  user_events.add(1);
  const int unset = unset_user_events.add(1) + 1;
  if (unset > most_unset_user_events.get()) most_unset_user_events.exchange(unset);
  return next.clCreateUserEvent(context, status);
}

cl_int set_user_event(cl_event event, cl_int status) {
  unset_user_events.add(-1);
  return next.clSetUserEventStatus(event, status);
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_mem_migration_flags flags,
               cl_uint wait_count, const cl_event* list, cl_event* event) {
  last_object_list.exchange(objects);
  return next.clEnqueueMigrateMemObjects(queue, count, objects, flags, wait_count, list, event);
}

/// Acquiring brings in what OpenGL drew, here a 7 in each word. Releasing lets OpenGL at it, which draws a 9 first.
template <cl_uint Drawn, bool IsWhole>
cl_int share_with_gl(cl_command_queue queue, cl_uint /*count*/, const cl_mem* buffers, cl_uint wait_count,
                     const cl_event* list, cl_event* event) {
  last_object_list.exchange(buffers);
  const cl_uint word = Drawn;
  size_t bytes = sizeof word;
  if (IsWhole) next.clGetMemObjectInfo(*buffers, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  return next.clEnqueueFillBuffer(queue, *buffers, &word, sizeof word, 0, bytes, wait_count, list, event);
}

cl_int suggest_local_size(cl_command_queue /*queue*/, cl_kernel /*kernel*/, cl_uint dimensions,
                          const size_t* /*offset*/, const size_t* /*global*/, size_t* local) {
  std::fill_n(local, dimensions, 2);
  return CL_SUCCESS;
}

/// No driver of the tests takes SPIR-V, so this one takes every module for the kernel of programs_test.cpp's.
cl_program create_from_il(cl_context context, const void* /*il*/, size_t /*bytes*/, cl_int* status) {
  const char* text = "kernel void k(global uint* out) { out[get_global_id(0)] = 7; }";
  return next.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

bool is_suggester(const char* name) { return std::strcmp(name, "clGetKernelSuggestedLocalWorkSizeKHR") == 0; }

void* extension_address(const char* name) {
  return is_suggester(name) ? reinterpret_cast<void*>(suggest_local_size) : next.clGetExtensionFunctionAddress(name);
}

void* extension_address_for(cl_platform_id platform, const char* name) {
  return is_suggester(name) ? extension_address(name) : next.clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

// below.hpp says what these do.

EXPORT void below_start_counting(cl_command_queue watched) {
  for (Relaxed<int>* count : {&launches, &transfers, &waits, &flushes, &failed_flushes, &watched_flushes, &user_events,
                              &queues, &unset_user_events, &most_unset_user_events})
    count->exchange(0);
  launches_before_blocking.exchange(-1);
  blocked_on_a_launch.exchange(false);
  replace_last_launch(nullptr);
  watched_queue.exchange(watched);
}

EXPORT void below_read_counts(DriverCalls* calls) {
  *calls = {launches.get(),
            transfers.get(),
            waits.get(),
            flushes.get(),
            failed_flushes.get(),
            watched_flushes.get(),
            user_events.get(),
            most_unset_user_events.get(),
            queues.get(),
            launches_before_blocking.get(),
            blocked_on_a_launch.get(),
            last_object_list.get()};
}

EXPORT void below_cut_off_driver() {
  const auto succeed = [](auto... /*arguments*/) -> cl_int { return CL_SUCCESS; };
  next.clSetKernelArg = succeed;
  next.clEnqueueNDRangeKernel = succeed;
  next.clReleaseCommandQueue = succeed;
}

EXPORT void below_fail_launch_after(int count) { enqueues_until_failure.exchange(count); }

EXPORT void below_fail_flush_after(int count) { enqueues_until_failed_flush.exchange(count); }

EXPORT void below_release_held_launch() {
  unflushable_queue.exchange(nullptr);
  if (cl_event holder = slice_holder.exchange(nullptr)) {
    next.clSetUserEventStatus(holder, CL_COMPLETE);
    next.clReleaseEvent(holder);
  }
}

static void install(cl_icd_dispatch& ours) {
  using Table = cl_icd_dispatch;
  wrap_enqueues<CountedCommand>(ours);
  ours.clCreateUserEvent = create_user_event;
  ours.clSetUserEventStatus = set_user_event;
  ours.clCreateCommandQueue = counted<&Table::clCreateCommandQueue, queues>;
  ours.clCreateCommandQueueWithProperties = counted<&Table::clCreateCommandQueueWithProperties, queues>;
  ours.clGetExtensionFunctionAddress = extension_address;
  ours.clGetExtensionFunctionAddressForPlatform = extension_address_for;
  ours.clCreateProgramWithIL = create_from_il;
  ours.clEnqueueMigrateMemObjects = migrate;
  ours.clFlush = flush;
  ours.clFinish = finish;
  ours.clGetEventInfo = get_event_info;
  ours.clEnqueueAcquireGLObjects = share_with_gl<7, true>;
  ours.clEnqueueReleaseGLObjects = share_with_gl<9, false>;
}
