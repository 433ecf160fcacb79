#include "faulty_driver.hpp"

#include <execinfo.h>
#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <vector>

namespace clslice::soak {
namespace {

using Table = DriverTable;
using CallStack = std::vector<void*>;

constexpr cl_int injected_error = CL_OUT_OF_RESOURCES;

// Failed as if it were an entry point: the launch runs, and then its event reports an error.
constexpr const char* execution = "the execution of a launch";

Table real;
thread_local unsigned shields = 0;

struct Faults {
  std::mutex mutex;
  std::set<std::string_view> called;
  std::set<std::string_view> failed;
  std::set<CallStack> failed_stacks;
  bool wants_new_stack = false;
  std::string_view target;
  unsigned calls_until_failure = 0;  // Of the target. Zero if none is to fail.

  std::string_view last_fault = "none";
  CallStack last_stack;
  std::set<cl_event> doomed;
  DriverCounts counts;
};
Faults& state = *new Faults;  // The layer's threads outlive main.

CallStack call_stack() {
  CallStack stack(24);
  stack.resize(backtrace(stack.data(), static_cast<int>(stack.size())));
  return stack;
}

bool must_fail(std::string_view name) {
  if (shields != 0) return false;
  const std::lock_guard lock(state.mutex);
  state.called.insert(name);
  const bool is_due = state.wants_new_stack
                          ? state.failed_stacks.insert(call_stack()).second
                          : name == state.target && state.calls_until_failure != 0 && --state.calls_until_failure == 0;
  if (!is_due) return false;
  state.wants_new_stack = false;
  state.failed.insert(name);
  state.last_fault = name;
  state.last_stack = call_stack();
  ++state.counts.faults;
  return true;
}

template <class Object>
std::atomic<std::int64_t> references{0};

template <auto Entry>
const char* name_of = nullptr;

template <class Argument>
int events_given([[maybe_unused]] Argument argument) {
  if constexpr (std::is_same_v<Argument, cl_event*>) return argument != nullptr ? 1 : 0;
  return 0;
}

template <auto Entry, class Result, class... Parameters>
Result fallible(Parameters... arguments) {
  const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
  const bool fails = must_fail(name_of<Entry>);
  if constexpr (std::is_pointer_v<Result>) {
    if (fails && last != nullptr) *last = injected_error;
    const Result object = fails ? nullptr : (real.*Entry)(arguments...);
    if (object == nullptr) return nullptr;
    ++references<Result>;
    references<cl_event> += (events_given(arguments) + ...);
    return object;
  } else {
    const cl_int status = fails ? injected_error : (real.*Entry)(arguments...);
    if (status == CL_SUCCESS) references<cl_event> += (events_given(arguments) + ...);
    return status;
  }
}

template <auto Entry, class Object>
cl_int retain(Object object) {
  const cl_int status = fallible<Entry, cl_int>(object);
  if (status == CL_SUCCESS) ++references<Object>;
  return status;
}

// A release is never failed, since its caller can do nothing about that.
template <auto Entry, class Object>
cl_int release(Object object) {
  --references<Object>;
  if constexpr (std::is_same_v<Object, cl_event>) {
    // Before the driver can give the address to another event. Whoever launched has seen the status by now.
    const std::lock_guard lock(state.mutex);
    state.doomed.erase(object);
  }
  return (real.*Entry)(object);
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                     const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* list,
                     cl_event* event) {
  const cl_int status = fallible<&Table::clEnqueueNDRangeKernel, cl_int>(queue, kernel, dimensions, offset, global,
                                                                         local, waits, list, event);
  if (status != CL_SUCCESS) return status;
  const bool is_doomed = event != nullptr && must_fail(execution);
  const std::lock_guard lock(state.mutex);
  ++state.counts.launches;
  if (is_doomed) state.doomed.insert(*event);
  return status;
}

cl_int get_event_info(cl_event event, cl_event_info query, std::size_t capacity, void* value, std::size_t* size) {
  const cl_int status = fallible<&Table::clGetEventInfo, cl_int>(event, query, capacity, value, size);
  if (status != CL_SUCCESS || query != CL_EVENT_COMMAND_EXECUTION_STATUS) return status;
  const std::lock_guard lock(state.mutex);
  auto& progress = *static_cast<cl_int*>(value);
  if (progress == CL_COMPLETE && state.doomed.count(event) != 0) progress = injected_error;
  return status;
}

template <auto Entry>
void wrap(Table& table, const char* name) {
  name_of<Entry> = name;
  table.*Entry = fallible<Entry>;
}

template <auto Retain, auto Release>
void wrap_counting(Table& table, const char* name) {
  name_of<Retain> = name;
  table.*Retain = retain<Retain>;
  table.*Release = release<Release>;
}

Table make_table() {
  real = driver();
  Table table = real;
#define WRAP(name) wrap<&Table::cl##name>(table, "cl" #name)
#define WRAP_COUNTING(kind) wrap_counting<&Table::clRetain##kind, &Table::clRelease##kind>(table, "clRetain" #kind)
  WRAP(BuildProgram), WRAP(CompileProgram), WRAP(CreateBuffer), WRAP(CreateCommandQueue), WRAP(CreateContext);
  WRAP(CreateKernel), WRAP(CreateProgramWithBinary), WRAP(CreateProgramWithSource), WRAP(CreateUserEvent);
  WRAP(EnqueueBarrierWithWaitList), WRAP(EnqueueMarker), WRAP(EnqueueMarkerWithWaitList), WRAP(EnqueueNDRangeKernel);
  WRAP(EnqueueReadBuffer), WRAP(EnqueueWaitForEvents), WRAP(EnqueueWriteBuffer), WRAP(Finish), WRAP(Flush);
  WRAP(GetCommandQueueInfo), WRAP(GetDeviceIDs), WRAP(GetDeviceInfo), WRAP(GetEventInfo), WRAP(GetEventProfilingInfo);
  WRAP(GetKernelArgInfo), WRAP(GetKernelInfo), WRAP(GetKernelWorkGroupInfo), WRAP(GetMemObjectInfo);
  WRAP(GetPlatformIDs), WRAP(GetPlatformInfo), WRAP(GetProgramBuildInfo), WRAP(GetProgramInfo), WRAP(LinkProgram);
  WRAP(SetEventCallback), WRAP(SetKernelArg), WRAP(SetUserEventStatus), WRAP(WaitForEvents);
  WRAP(EnqueueCopyBuffer), WRAP(EnqueueMapBuffer);
  WRAP_COUNTING(CommandQueue), WRAP_COUNTING(Context), WRAP_COUNTING(Event), WRAP_COUNTING(Kernel);
  WRAP_COUNTING(MemObject), WRAP_COUNTING(Program);
#undef WRAP
#undef WRAP_COUNTING
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clGetEventInfo = get_event_info;
  return table;
}

}  // namespace

const DriverTable& faulty_driver() {
  static const Table table = make_table();
  return table;
}

void fail_new_call_stack() {
  const std::lock_guard lock(state.mutex);
  state.wants_new_stack = true;
}

void fail_next_entry_point(unsigned spared) {
  const std::lock_guard lock(state.mutex);
  const auto next = state.called.upper_bound(state.target);
  state.target = next != state.called.end() ? *next : "";
  state.calls_until_failure = spared + 1;
}

void fail_nothing() {
  const std::lock_guard lock(state.mutex);
  state.wants_new_stack = false;
  state.calls_until_failure = 0;
}

DriverCounts driver_counts() {
  const std::lock_guard lock(state.mutex);
  state.counts.failed_entry_points = state.failed.size();
  return state.counts;
}

std::string unreleased_objects() {
  const std::map<std::string, std::int64_t> all = {
      {"queues", references<cl_command_queue>}, {"contexts", references<cl_context>},
      {"events", references<cl_event>},         {"kernels", references<cl_kernel>},
      {"buffers", references<cl_mem>},          {"programs", references<cl_program>}};
  std::string text;
  for (const auto& [kind, count] : all) {
    if (count != 0) text += fmt::format("{}{} of {}", text.empty() ? "" : ", ", count, kind);
  }
  return text;
}

void give_up(const std::string& what) {
  const std::lock_guard lock(state.mutex);
  fmt::print(stderr, "FAILED: {}\nThe last call that was made to fail: {}\n", what, state.last_fault);
  backtrace_symbols_fd(state.last_stack.data(), static_cast<int>(state.last_stack.size()), fileno(stderr));
  std::abort();
}

Shield::Shield() { ++shields; }
Shield::~Shield() { --shields; }

}  // namespace clslice::soak
