#pragma once

#include <vector>

#include "driver/arguments.hpp"

namespace clslice::layer {

/// Keeps alive the memory objects and samplers that a pending launch's arguments name. Which arguments those are
/// cannot be asked of every driver, and retaining a number would crash. So any value of a handle's size is noted, and
/// the program's release of an object with that value is put off until no launch names it.
class Pins {
 public:
  explicit Pins(const Arguments& arguments);
  ~Pins();
  Pins(const Pins&) = delete;
  Pins& operator=(const Pins&) = delete;

 private:
  std::vector<void*> values_;
};

}  // namespace clslice::layer
