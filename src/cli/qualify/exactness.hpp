// The checks that sliced work gives the results of whole work. All their launches are tiny.
#pragma once

#include <vector>

#include "cli/output.hpp"
#include "clslice/options.hpp"
#include "driver/device_info.hpp"

namespace clslice::cli {

struct ExactnessCheck {
  const char* name;

  /// Needs a process of its own. Gives an "outcome" and a "detail". The outcome is "exact", "wrong", or "unavailable"
  /// if the results were right but clslice did not use the method. Throws Error.
  Json (*run)(const DeviceInfo& device, const Options& options);
};

const std::vector<ExactnessCheck>& exactness_checks();

}  // namespace clslice::cli
