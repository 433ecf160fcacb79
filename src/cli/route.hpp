// How clslice gets between a program and its driver.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clslice::cli {

struct Route {
  /// Each also does what those before it do. The layer starts only once in a process, however it is reached.
  enum class Kind {
    layer,     ///< The ICD loader loads libclslice, from OPENCL_LAYERS.
    stand_in,  ///< Our own libOpenCL comes first on LD_LIBRARY_PATH.
    preload,   ///< And it is in LD_PRELOAD, for programs that name the driver itself as the library they need.
  };

  Kind kind = Kind::layer;
  std::string reason;

  /// Names and values for the program's environment. What the variables held already is kept.
  std::vector<std::pair<std::string, std::string>> variables;

  /// As --route takes it.
  const char* name() const;
};

/// Empty for "auto". Throws Error.
std::optional<Route::Kind> parse_route(std::string_view text);

/// The route that suits this system's libOpenCL and this environment, or the `wanted` one. It loads no driver.
/// Throws Error if clslice's libraries are not where they belong, relative to this program.
Route choose_route(std::optional<Route::Kind> wanted = std::nullopt);

}  // namespace clslice::cli
