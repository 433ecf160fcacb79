#pragma once

#include <cstdlib>
#include <string_view>

namespace clslice::testing {

/// Whether clslice reads kernels in this run of the suite. If not, every twin is behind the prelude.
inline bool has_compiler() {
  const char* const compiler = std::getenv("CLSLICE_COMPILER");
  return compiler == nullptr || std::string_view(compiler) != "off";
}

}  // namespace clslice::testing
