#pragma once

#include <vector>

#include "driver/arguments.hpp"

namespace clslice {

/// Keeps alive the memory objects and samplers that a held launch's arguments refer to.
///
/// An argument that is known to be such an object is retained. Under the layer, not every driver can say which
/// arguments are, and retaining a number would crash. So any other value of a handle's size is *pinned*: if the program
/// releases an object with that value, the release is postponed until no launch uses it.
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
