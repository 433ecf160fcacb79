#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "clslice/options.hpp"
#include "driver/commands.hpp"
#include "driver/device_info.hpp"

namespace clslice::cli {

/// An ordinary OpenCL program under the layer, in this process. The layer starts only once and never stops, so a
/// process makes one Subject and never destroys it. Its members throw Error.
class Subject {
 public:
  /// What the layer has done since the last look.
  struct Seen {
    std::size_t slices = 0;
    Duration longest_slice{};
    std::vector<std::string> warnings;
  };

  static Subject& start(const DeviceInfo& device, Options options, const char* source);

  Seen take_seen();

  cl_kernel kernel(const char* name) const;
  cl_mem buffer(std::size_t bytes) const;

  template <class Value>
  void set_argument(cl_kernel kernel, cl_uint index, Value value) const {
    check(layer->clSetKernelArg(kernel, index, sizeof value, &value), "setting a kernel argument");
  }

  /// `table` is the layer's, or driver() for a launch that goes to the driver whole.
  void launch(const DriverTable& table, cl_kernel kernel, const Geometry& range, cl_event* event = nullptr) const;

  void write(cl_mem to, const std::vector<cl_uint>& words) const;
  std::vector<cl_uint> read(cl_mem from, std::size_t count) const;

  const DriverTable* layer = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  Subject(const DeviceInfo& device, Options options, const char* source);

  cl_program program_ = nullptr;
  std::mutex mutex_;  // A leaf, which guards seen_.
  Seen seen_;
};

}  // namespace clslice::cli
