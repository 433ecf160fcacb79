// The simulated driver's OpenCL objects, and their reference counts.
#pragma once

#include <CL/cl.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "sim/prelude.hpp"

namespace clslice::sim {

/// A kernel's arguments, as the bytes that were set.
using ArgumentBytes = std::vector<std::string>;

/// What stands in for a kernel's code. Its first argument is a buffer, in which each group counts its runs.
struct KernelCode {
  using Cost = std::function<Duration(const Group&, const ArgumentBytes&)>;

  Cost cost;
  cl_uint scalars = 0;  ///< How many arguments follow the buffer.

  /// If set, the kernel is a marked loop with this many iterations, which share the group's cost equally.
  std::function<Count(const Group&)> iterations{};

  /// Whether that loop has marks. If not, only a suspending twin can stop in it.
  bool is_marked = true;

  /// What a group pays in each slice of a twin that can stop in the loop, to load and save its state.
  Duration state_time{};

  /// Whether the driver refuses to launch any form of it that cannot stop in the loop.
  bool runs_only_suspended = false;
};

/// How often each group has run to its end, by the global id of its first item.
using Runs = std::map<Triple, unsigned>;

/// Thrown inside the driver, and returned as a status at its edge.
struct Refusal {
  cl_int status;
};

struct Object {
  virtual ~Object() = default;

  void* handle = nullptr;
  void* parent = nullptr;  ///< The handle of the context or program that it keeps alive.
  cl_uint references = 1;
};

struct Context : Object {
  static constexpr cl_int invalid = CL_INVALID_CONTEXT;
};

struct Buffer : Object {
  static constexpr cl_int invalid = CL_INVALID_MEM_OBJECT;
  Runs runs;
  std::size_t size = 0;
  std::vector<cl_uint> words;              ///< Its contents, once the host has given or mapped them.
  std::map<Count, Count> iterations_done;  ///< As the slots of a marked loop: by slot, for each suspended group.
};

struct Program : Object {
  static constexpr cl_int invalid = CL_INVALID_PROGRAM;
  std::string text;  ///< Its source, which serves as its binary too.
  bool is_from_binary = false;
  std::string options;
  std::optional<Macros> macros;
  std::set<std::pair<std::string, Triple>> compiled;  ///< The kernels that have been enqueued, with local sizes.
};

struct Kernel : Object {
  static constexpr cl_int invalid = CL_INVALID_KERNEL;
  std::shared_ptr<Program> program;
  std::string name;
  KernelCode code;
  ArgumentBytes arguments;
};

/// One enqueue of a kernel, with all that it captured.
struct Dispatch {
  std::shared_ptr<Kernel> kernel;
  ArgumentBytes arguments;
  std::shared_ptr<Buffer> buffer;
  Geometry range;
  std::optional<Layout::Values> fields;  ///< If the kernel is a twin's.

  std::shared_ptr<Buffer> report{};  ///< These two are set if it resumes a marked loop.
  std::shared_ptr<Buffer> slots{};

  Group group(Count index) const { return fields ? twin_group(*fields, range, index) : plain_group(range, index); }
};

/// A command, or a user event.
struct Event : Object {
  static constexpr cl_int invalid = CL_INVALID_EVENT;
  cl_int status = CL_QUEUED;
  std::vector<std::function<void()>> callbacks;

  bool is_user_event = false;
  bool is_profiled = false;
  std::shared_ptr<const Dispatch> dispatch;       ///< Null for a marker or a barrier.
  std::function<void()> transfer;                 ///< The effect of a command that is not a kernel, applied as it ends.
  std::vector<std::shared_ptr<Event>> wait_list;  ///< Their failure is passed on.
  std::vector<std::shared_ptr<Event>> follows;    ///< By the queue's order alone.
  unsigned flush = 0;                             ///< The number of the flush that released it, or 0.
  Time queued{};
  Time start{};
  Time end{};

  bool has_ended() const { return status <= CL_COMPLETE; }
};

struct Queue : Object {
  static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;
  cl_command_queue_properties properties = 0;
  std::deque<std::shared_ptr<Event>> held;         ///< Commands that have not been given to the device, in order.
  std::vector<std::shared_ptr<Event>> unfinished;  ///< All that a marker with no wait list would wait for.
  std::shared_ptr<Event> fence;                    ///< What every later command follows.
  Time last_arrival{};

  bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
};

/// Handles are never used twice, so a stale one is always noticed.
class Objects {
 public:
  /// With one reference. It retains `parent`, if that is not null.
  template <class T>
  std::shared_ptr<T> make(void* parent) {
    auto object = std::make_shared<T>();
    if (parent != nullptr) ++find<Context, Object>(parent)->references;
    object->parent = parent;
    object->handle = reinterpret_cast<void*>(++handles_);  // NOLINT(performance-no-int-to-ptr): never dereferenced
    live_[object->handle] = object;
    return object;
  }

  /// Throws Refusal, with the status of a bad `Named`.
  template <class Named, class T = Named>
  std::shared_ptr<T> find(const void* handle) {
    const auto entry = live_.find(handle);
    auto object = entry != live_.end() ? std::dynamic_pointer_cast<T>(entry->second) : nullptr;
    if (object) return object;
    ++bad_handles_;
    throw Refusal{Named::invalid};
  }

  void release(Object& object) {
    if (--object.references != 0) return;
    const auto last = live_.extract(object.handle);
    if (object.parent != nullptr) release(*live_.at(object.parent));
  }

  /// How many objects somebody still holds a reference to.
  std::size_t live() const { return live_.size(); }

  /// How often a call was given a handle that was released, or never was one.
  unsigned bad_handles() const { return bad_handles_; }

 private:
  std::uintptr_t handles_ = 0;
  std::map<const void*, std::shared_ptr<Object>> live_;
  unsigned bad_handles_ = 0;
};

}  // namespace clslice::sim
