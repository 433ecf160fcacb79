#pragma once

#include <memory>
#include <vector>

#include "command/loop_memory.hpp"
#include "driver/handle.hpp"
#include "platform/profile.hpp"

namespace clslice {

using CreateQueue = cl_command_queue(CL_API_CALL*)(cl_context, cl_device_id, const cl_queue_properties*, cl_int*);

/// Null if there is none. The call is from OpenCL 2.0, so it cannot be linked; the extension gives it by address.
CreateQueue queue_creator(const DeviceInfo& device);

/// A driver setting that lets other programs' work overtake our slices.
struct QueueControl {
  const char* effect;
  cl_queue_properties property;
  cl_queue_properties value;
};

/// Those that the profile asks for and the device offers.
std::vector<QueueControl> queue_controls(const DeviceInfo& device, const Profile& profile);

struct SliceQueue {
  QueueHandle handle;
  unsigned overdue_slices = 0;  ///< While it has any, no other command's slice may be put behind them.
};

/// Our own in-order queues in one context. There is one, or two where the profile lets slices overlap, and one more for
/// each that an overdue slice blocks. For the dispatch thread only.
class SliceQueues {
 public:
  SliceQueues(ContextHandle context, const DeviceInfo& device, const Profile& profile)
      : context_(std::move(context)), device_(device), profile_(profile) {}

  cl_context context() const { return context_.get(); }

  /// With `may_overlap`, returns a different queue than last time, so that the slice can fill the units that the
  /// previous one leaves idle as it ends. Throws Error.
  std::shared_ptr<SliceQueue> get(bool may_overlap);

  /// After a failure rusticl fails every later command of the queue, so the next slice gets a new one.
  void discard();

  /// The buffers of the last suspended launch that succeeded, until the next one takes them.
  std::unique_ptr<LoopMemory> spare_loop_memory;

 private:
  QueueHandle create() const;

  ContextHandle context_;
  const DeviceInfo& device_;
  const Profile& profile_;
  std::shared_ptr<SliceQueue> current_;
  std::shared_ptr<SliceQueue> other_;
  std::vector<std::shared_ptr<SliceQueue>> spares_;
};

}  // namespace clslice
