#pragma once

#include <map>
#include <optional>
#include <string>

#include "driver/table.hpp"
#include "sim/governor.hpp"
#include "sim/queues.hpp"

namespace clslice::sim {

/// An OpenCL driver with one device, in virtual time. While it exists, it is the one behind driver().
/// It has the entry points that clslice calls; the others are null. For one thread.
class Driver {
 public:
  explicit Driver(Hardware its_hardware);
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  const Hardware hardware;
  Agenda agenda;
  Cores cores{agenda, hardware};
  Governor governor{agenda, hardware, cores};
  JobSlot slot{agenda, hardware, cores};
  Objects objects;
  Queues queues{agenda, hardware, slot};

  /// The kernels that every program has, by name.
  std::map<std::string, KernelCode> kernels;

  /// The calls so far that a driver may fail: all but the releases.
  std::size_t calls = 0;

  /// The index, from 0, of the call that will do nothing and return CL_OUT_OF_HOST_MEMORY.
  std::optional<std::size_t> failing_call;

  std::size_t largest_buffer = 0;  ///< In bytes, of all that were created.

  static Driver& current();
  static cl_platform_id platform();
  static cl_device_id device();
};

/// Sets the clGet* entries.
void add_queries(DriverTable& table);

/// Wraps an entry point: counts the call, fails it if it is `failing_call`, and turns a Refusal into a status.
template <class Body>
cl_int entry_point(const Body& body) {
  Driver& driver = Driver::current();
  if (driver.calls++ == driver.failing_call) return CL_OUT_OF_HOST_MEMORY;
  try {
    body(driver);
    return CL_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
}

}  // namespace clslice::sim
