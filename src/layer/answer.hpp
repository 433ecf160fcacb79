#pragma once

#include <CL/cl.h>

#include <cstring>
#include <string>
#include <vector>

namespace clslice::layer {

/// Where a clGet*Info call wants its answer.
struct Answer {
  std::size_t capacity;
  void* value;
  std::size_t* size;

  cl_int give(const void* bytes, std::size_t count) const {
    if (value != nullptr && capacity < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, bytes, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }

  template <class T>
  cl_int give(const T& answer) const {
    return give(&answer, sizeof answer);
  }

  template <class T>
  cl_int give(const std::vector<T>& list) const {
    return give(list.data(), list.size() * sizeof(T));
  }

  cl_int give(const std::string& text) const { return give(text.c_str(), text.size() + 1); }
};

}  // namespace clslice::layer
