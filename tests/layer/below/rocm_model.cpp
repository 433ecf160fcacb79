// A layer that gives any driver two habits of ROCm's OpenCL runtime under direct dispatch. It is a model, made from
// reading ROCm's source, and has not been compared with AMD hardware. ROCM_MODEL names the habits to turn on:
//
// lock  Every enqueue takes its queue's lock, and a blocking one keeps it while it waits. The first status query of an
//       unfinished event, or its first callback, enqueues a marker inside the driver, and so takes that lock too.
// pool  Each new queue gets the least used of four hardware queues. The wait for a command's wait list happens in the
//       hardware queue, so it holds up every later command there, whichever queue that came from.

#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "layer_kit.hpp"

namespace {

constexpr std::size_t hardware_queue_count = 4;

using QueueLock = std::shared_ptr<std::recursive_mutex>;
using SharedEvent = std::shared_ptr<_cl_event>;

struct Awaited {
  SharedEvent event;
  cl_context context;
};

struct HardwareQueue {
  int users = 0;
  std::vector<Awaited> awaited;
};

struct ModelQueue {
  HardwareQueue* hardware;
  QueueLock lock = std::make_shared<std::recursive_mutex>();
  int references = 1;
};

struct Model {
  bool has_lock = false;
  bool has_pool = false;

  std::mutex mutex;  // It guards what follows, and is never held while a call waits.
  std::array<HardwareQueue, hardware_queue_count> hardware;
  std::map<cl_command_queue, ModelQueue> queues;
  std::map<cl_event, QueueLock> never_queried;
};

// Never destroyed, because calls may come while the process exits.
Model& model() {
  static auto* const one = new Model;
  return *one;
}

template <auto Entry, class... Arguments>
cl_command_queue create_queue(Arguments... arguments) {
  cl_command_queue queue = (next.*Entry)(arguments...);
  if (queue == nullptr) return nullptr;
  const std::lock_guard guard(model().mutex);
  HardwareQueue& least_used =
      *std::min_element(model().hardware.begin(), model().hardware.end(),
                        [](const auto& one, const auto& other) { return one.users < other.users; });
  ++least_used.users;
  model().queues.insert_or_assign(queue, ModelQueue{&least_used});
  return queue;
}

template <auto Entry, int Change>
cl_int change_references(cl_command_queue queue) {
  {
    const std::lock_guard guard(model().mutex);
    const auto found = model().queues.find(queue);
    if (found != model().queues.end() && (found->second.references += Change) == 0) {
      --found->second.hardware->users;
      model().queues.erase(found);
    }
  }
  return (next.*Entry)(queue);
}

class ModelledCommand {
 public:
  explicit ModelledCommand(const Command& command) {
    HardwareQueue* hardware = nullptr;
    {
      const std::lock_guard guard(model().mutex);
      const auto found = model().queues.find(command.queue);
      if (found == model().queues.end()) return;
      hardware = found->second.hardware;
      if (model().has_lock) queue_lock_ = found->second.lock;
    }
    if (queue_lock_) held_ = std::unique_lock(*queue_lock_);
    const bool has_valid_list = (command.wait_count == 0) == (command.wait_list == nullptr);
    if (model().has_pool && has_valid_list) line_up(command, *hardware);
  }

  void enqueued(const Command& command) const {
    if (!queue_lock_ || command.event == nullptr) return;
    const std::lock_guard guard(model().mutex);
    model().never_queried[*command.event] = queue_lock_;
  }

 private:
  /// Makes the command wait for all that its hardware queue is waiting for. A wait list cannot name the events of
  /// another context, so contexts do not hold each other up here, as they would on the hardware.
  void line_up(const Command& command, HardwareQueue& hardware) {
    cl_context context = context_of(command.queue);
    wait_list_.assign(command.wait_list, command.wait_list + command.wait_count);
    const std::lock_guard guard(model().mutex);
    earlier_ = std::exchange(hardware.awaited, {});
    for (const Awaited& awaited : earlier_) {
      if (!is_unfinished(awaited.event.get())) continue;
      hardware.awaited.push_back(awaited);
      if (awaited.context == context) wait_list_.push_back(awaited.event.get());
    }
    for (cl_uint i = 0; i < command.wait_count; ++i) {
      if (next.clRetainEvent(command.wait_list[i]) != CL_SUCCESS) continue;
      hardware.awaited.push_back({SharedEvent(command.wait_list[i], next.clReleaseEvent), context});
    }
    std::sort(wait_list_.begin(), wait_list_.end());
    wait_list_.erase(std::unique(wait_list_.begin(), wait_list_.end()), wait_list_.end());
    command.wait_count = static_cast<cl_uint>(wait_list_.size());
    command.wait_list = wait_list_.empty() ? nullptr : wait_list_.data();
  }

  QueueLock queue_lock_;
  std::unique_lock<std::recursive_mutex> held_;
  std::vector<Awaited> earlier_;  // It keeps the added events alive during the call.
  std::vector<cl_event> wait_list_;
};

void notify_queue_of(cl_event event) {
  QueueLock queue_lock;
  {
    const std::lock_guard guard(model().mutex);
    if (const auto entry = model().never_queried.extract(event)) queue_lock = entry.mapped();
  }
  if (!queue_lock || !is_unfinished(event)) return;
  const std::lock_guard marker_enqueue(*queue_lock);
}

cl_int get_event_info(cl_event event, cl_event_info query, size_t capacity, void* value, size_t* size) {
  if (query == CL_EVENT_COMMAND_EXECUTION_STATUS) notify_queue_of(event);
  return next.clGetEventInfo(event, query, capacity, value, size);
}

cl_int set_event_callback(cl_event event, cl_int status, void (*callback)(cl_event, cl_int, void*), void* data) {
  notify_queue_of(event);
  return next.clSetEventCallback(event, status, callback, data);
}

// A user event belongs to no queue, but may have the address of a released event that did.
cl_event create_user_event(cl_context context, cl_int* status) {
  cl_event event = next.clCreateUserEvent(context, status);
  const std::lock_guard guard(model().mutex);
  model().never_queried.erase(event);
  return event;
}

bool is_turned_on(std::string_view habit) {
  const char* const habits = std::getenv("ROCM_MODEL");
  return habits != nullptr && std::string_view(habits).find(habit) != std::string_view::npos;
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
  using Table = cl_icd_dispatch;
  model().has_lock = is_turned_on("lock");
  model().has_pool = is_turned_on("pool");
  wrap_enqueues<ModelledCommand>(ours);
  ours.clCreateCommandQueue = create_queue<&Table::clCreateCommandQueue>;
  ours.clCreateCommandQueueWithProperties = create_queue<&Table::clCreateCommandQueueWithProperties>;
  ours.clRetainCommandQueue = change_references<&Table::clRetainCommandQueue, 1>;
  ours.clReleaseCommandQueue = change_references<&Table::clReleaseCommandQueue, -1>;
  ours.clGetEventInfo = get_event_info;
  ours.clSetEventCallback = set_event_callback;
  ours.clCreateUserEvent = create_user_event;
}
