#pragma once

namespace clslice {

/// A process-wide object that is never destroyed, so that calls during exit can still use it.
template <class T>
T& forever() {
  static T* const object = new T;
  return *object;
}

}  // namespace clslice
