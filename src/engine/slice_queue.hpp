#pragma once

#include <vector>

#include "driver/handle.hpp"
#include "platform/profile.hpp"

namespace clslice {

using CreateQueue = cl_command_queue(CL_API_CALL*)(cl_context, cl_device_id, const cl_queue_properties*, cl_int*);

/// Null if there is none. The call is from OpenCL 2.0, so it cannot be linked; the extension gives it by address.
CreateQueue queue_creator(const DeviceInfo& device);

/// A setting of the driver's own that helps others past our slices.
struct QueueControl {
  const char* effect;
  cl_queue_properties property;
  cl_queue_properties value;
};

/// Those that the profile asks for and the device offers.
std::vector<QueueControl> queue_controls(const DeviceInfo& device, const Profile& profile);

/// The engine's own queue in one context, or two where the profile lets slices overlap. For the dispatch thread only.
class SliceQueue {
 public:
  SliceQueue(ContextHandle context, const DeviceInfo& device, const Profile& profile)
      : context_(std::move(context)), device_(device), profile_(profile) {}

  /// With `may_overlap`, not the queue that was given last, so that the slice can fill the units that the one before it
  /// leaves idle as it ends. Throws Error.
  const QueueHandle& get(bool may_overlap);

  /// After a failure rusticl fails every later command of the queue, so the next slice gets a new one.
  void discard() { queue_ = other_ = {}; }

 private:
  /// Empty if there are no controls, or the driver refuses them.
  QueueHandle create_with_controls(cl_command_queue_properties flags) const;

  ContextHandle context_;
  const DeviceInfo& device_;
  const Profile& profile_;
  QueueHandle queue_;
  QueueHandle other_;
};

}  // namespace clslice
