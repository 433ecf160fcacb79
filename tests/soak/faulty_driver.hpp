// A table that stands between clslice and the real driver. It counts references, and fails one call when told to.
#pragma once

#include <cstdint>
#include <string>

#include "driver/table.hpp"

namespace clslice::soak {

/// The first call must come while driver() is still libOpenCL's table.
const DriverTable& faulty_driver();

/// Fails the next call that comes by a call stack which has not been failed yet.
void fail_new_call_stack();

/// Fails a call of the next entry point in turn, after letting `spared` of them pass.
void fail_next_entry_point(unsigned spared);

void fail_nothing();

struct DriverCounts {
  std::uint64_t faults = 0;
  std::uint64_t failed_entry_points = 0;
  std::uint64_t launches = 0;
};
DriverCounts driver_counts();

/// Empty if every reference that the driver gave out has come back.
std::string unreleased_objects();

/// Says that the process is stuck or wrong, and after which fault, and aborts for a debugger's sake.
[[noreturn]] void give_up(const std::string& what);

/// While one lasts, no call of its thread is failed. It is for the calls that find out what happened.
class Shield {
 public:
  Shield();
  ~Shield();
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;
};

}  // namespace clslice::soak
