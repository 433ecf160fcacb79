#pragma once

#include <string_view>
#include <vector>

#include "command/launch.hpp"
#include "sizing/suspension_choice.hpp"

namespace clslice {

/// The bytes of a launch's plain arguments, by index. The others are empty.
class PlainArguments {
 public:
  explicit PlainArguments(const KernelInfo& kernel) : bytes_(kernel.argument_count) {}

  /// It keeps a view of the bytes.
  void add(const Arguments::Entry& argument) {
    if (argument.kind == Arguments::Kind::value) bytes_.at(argument.index) = argument.bytes;
  }

  std::size_t size() const { return bytes_.size(); }
  std::string_view operator()(std::size_t index) const { return index < size() ? bytes_[index] : std::string_view(); }

 private:
  std::vector<std::string_view> bytes_;
};

/// How a launch will be run, and what is known of its cost beforehand.
struct LaunchShape {
  /// With its sampling, and with the local size that suits its work if it gave none. That size divides the range,
  /// unless the kernel ignores groups.
  Geometry geometry;

  Signature signature;

  /// Set if its sizes and arguments bound its work.
  std::optional<Duration> longest;

  /// Its rows are about as large as a wave, so slices of whole rows would leave much of the device idle. Also, its
  /// work-items are so long that the prelude's overhead does not matter.
  bool loses_by_rows = false;

  SuspensionChoice::Launch groups{};
};

/// `kernel` has its traits, and `given` has been checked.
LaunchShape shape_of(Kernel& kernel, const Geometry& given, bool has_local_size, const PlainArguments& arguments,
                     Duration budget);
LaunchShape shape_of(const Launch& launch, const Geometry& given, Duration budget);

}  // namespace clslice
