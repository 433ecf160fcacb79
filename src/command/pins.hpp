#pragma once

#include <vector>

#include "driver/arguments.hpp"

namespace clslice {

/// Keeps alive the memory objects and samplers that a held launch's arguments name.
///
/// An argument that is known to be one is retained. Under the layer that cannot be asked of every driver, and retaining
/// a number would crash. So any other value of a handle's size is *pinned*: the program's release of an object with
/// that value is put off until no launch names it.
class Pins {
 public:
  Pins() = default;

  /// Throws Error.
  explicit Pins(const Arguments& arguments);

  Pins(Pins&&) noexcept = default;
  Pins& operator=(Pins other) noexcept;
  ~Pins();

 private:
  struct Pin {
    Arguments::Kind kind;
    void* value;
  };

  std::vector<Pin> pins_;
};

/// Calls `release`, now or when `object` is no longer pinned. Returns its status, or success if it is put off.
cl_int release_unless_pinned(void* object, cl_int (*release)(void*));

}  // namespace clslice
