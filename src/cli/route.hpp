// How clslice gets between a program and its driver.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clslice::cli {

struct Route {
  /// Each kind also does what the earlier ones do. The layer starts only once in a process, however it is reached.
  enum class Kind {
    layer,     ///< The ICD loader loads libclslice, from OPENCL_LAYERS.
    stand_in,  ///< Our own libOpenCL comes first on LD_LIBRARY_PATH.
    preload,   ///< And it is in LD_PRELOAD, for programs that name the driver itself as the library they need.
  };

  Kind kind = Kind::layer;
  std::string reason;

  /// Names and values for the program's environment. What the variables held already is kept.
  std::vector<std::pair<std::string, std::string>> variables;

  /// What those variables add: the layer, and the stand-in by the name that programs will ask for.
  std::filesystem::path layer{};
  std::filesystem::path stand_in{};

  /// The stand-in as LD_PRELOAD can name it.
  std::string preloaded() const;

  /// As --route takes it.
  const char* name() const;
};

/// Empty for "auto". Throws Error.
std::optional<Route::Kind> parse_route(std::string_view text);

/// The route that suits this system's libOpenCL and this environment, or the `wanted` one. It loads no driver.
/// Throws Error if clslice's libraries are not where they belong, relative to this program.
Route choose_route(std::optional<Route::Kind> wanted = std::nullopt);

/// The same for a whole session. It is the preload route only if that is `wanted`, since the stand-in would be loaded
/// into every process, and the dynamic linker would complain in each of them if clslice were removed.
Route choose_session_route(std::optional<Route::Kind> wanted);

}  // namespace clslice::cli
