#pragma once

#include <stdexcept>
#include <string>

#include "clslice/export.hpp"

namespace clslice {

/// The one exception that clslice throws. what() names the cause and, where there is one, the remedy.
class CLSLICE_API Error : public std::runtime_error {
 public:
  enum class Kind {
    bad_input,  ///< The caller can correct it: an option, a range, an argument, a kernel's source.
    failure,    ///< The driver or the system failed, or there is no device.
  };

  Error(Kind kind, const std::string& message, int code = 0) : std::runtime_error(message), kind_(kind), code_(code) {}

  Kind kind() const noexcept { return kind_; }

  /// The OpenCL error code, or 0 where none applies.
  int code() const noexcept { return code_; }

 private:
  Kind kind_;
  int code_;
};

}  // namespace clslice
