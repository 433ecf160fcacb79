#pragma once

namespace clslice {

/// A process-wide object that no destructor takes away under a late call.
template <class T>
T& forever() {
  static T* const object = new T;
  return *object;
}

}  // namespace clslice
