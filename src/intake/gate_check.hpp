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

/// Tries gates on queues of its own, which are like `sample`. A gate has to hold up its own queue, and no other, until
/// it is opened. It returns within a few seconds even if the driver hangs.
GateVerdict test_gates(const QueueInfo& sample);

}  // namespace clslice
