#pragma once

#include <clang/Basic/SourceLocation.h>

#include <exception>
#include <string>

namespace clslice::suspend {

/// Thrown for a construct that the rewriter cannot be sure to handle correctly. The kernel is then sliced only between
/// its groups.
struct Refusal : std::exception {
  Refusal(std::string its_construct, clang::SourceLocation its_place)
      : construct(std::move(its_construct)), place(its_place) {}

  std::string construct;  ///< A phrase that can follow "it has".
  clang::SourceLocation place;
};

}  // namespace clslice::suspend
