#pragma once

#include "engine/job_state.hpp"
#include "layer/registry.hpp"

namespace clslice::layer {

/// The event that the program gets for a held launch is that of the barrier behind it, so the driver orders whatever
/// waits for it. This is what makes it answer as the launch's.
struct EventRecord {
  std::shared_ptr<JobState> job;
  cl_command_type type;
};

using Events = Registry<cl_event, EventRecord>;

}  // namespace clslice::layer
