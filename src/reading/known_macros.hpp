#pragma once

#include <mutex>

#include "driver/device_info.hpp"
#include "program/disk_cache.hpp"
#include "reading/macro_probe.hpp"

namespace clslice {

/// For the disk cache: different for each device and driver, and whatever else changes what its compiler defines.
std::string compiler_identity(const DeviceInfo& device);

/// Whether `macros` answers everything that is asked about this name.
bool is_settled_by(const DriverMacros& macros, const MacroNames::value_type& asked);

/// What one device's driver has said of its macros, under each set of options, in this process or an earlier one.
/// Thread-safe.
class KnownMacros {
 public:
  KnownMacros(const DeviceInfo& device, const DiskCache& cache) : device_(device), cache_(cache) {}

  /// Everything that is known to hold for every unit of `recipe`, which answers at least `wanted`. It builds a probe
  /// only for names that are new. Throws Error.
  DriverMacros settle(cl_context context, const Recipe& recipe, const MacroNames& wanted);

 private:
  const DriverMacros& settle_under(cl_context context, const Recipe& probe, const MacroNames& wanted);

  const DeviceInfo& device_;
  const DiskCache& cache_;

  std::mutex mutex_;                            // Held during a probe, so that no name is asked about twice.
  std::map<std::string, DriverMacros> tables_;  // By their keys in the disk cache.
};

}  // namespace clslice
