#pragma once

#include "driver/gate.hpp"

namespace clslice {

/// A stored pass holds only for this version of the test.
inline constexpr const char* gate_test_version = "1";

struct GateVerdict {
  bool has_run = true;  ///< If not, the device was busy, or the driver was short of something that the test needs.
  bool gates_work = true;
  const char* fault = "";
};

/// Tests gates on new queues that are similar to `sample`. A gate must block its own queue, and no other, until it is
/// opened. Returns within a few seconds even if the driver hangs.
GateVerdict test_gates(const QueueInfo& sample);

}  // namespace clslice
