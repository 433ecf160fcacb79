#include "cli/route.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/variables.hpp"
#include "platform/opencl_libraries.hpp"

namespace clslice::cli {
namespace {

constexpr std::array<const char*, 3> route_names{"layer", "stand-in", "preload"};

std::filesystem::path own_library_folder() {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  // As installed, then as built.
  for (const char* relative : {CLSLICE_BIN_TO_LIB, "../lib"}) {
    std::filesystem::path folder = (programs / relative).lexically_normal();
    if (exists(folder / CLSLICE_SONAME)) return folder;
  }
  throw failure(0, "there is no {} in {}; keep clslice's programs and libraries together when you move them",
                CLSLICE_SONAME, (programs / CLSLICE_BIN_TO_LIB).lexically_normal().native());
}

std::string value_of_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Throws Error unless `file` is there and can stand in a list with these `separators`, which has no way to quote.
void check_listable(const std::filesystem::path& file, const char* variable, const char* separators) {
  if (!exists(file)) throw failure(0, "{} is missing; build or install all of clslice", file.native());
  if (const auto at = file.native().find_first_of(separators); at != std::string::npos) {
    throw failure(0, "{} cannot name '{}', because of the '{}'; move clslice to another folder", variable,
                  file.native(), file.native()[at]);
  }
  for (const char* token : {"$LIB", "$ORIGIN", "$PLATFORM", "${LIB}", "${ORIGIN}", "${PLATFORM}"}) {
    if (!contains(file.native(), token + std::string("/"))) continue;
    throw failure(0, "the dynamic linker would expand the {} in '{}'; move clslice to another folder", token,
                  file.native());
  }
}

std::pair<std::string, std::string> with_first(const char* variable, const std::string& entry) {
  const std::string rest = value_of_variable(variable);
  if (starts_with(rest + ':', entry + ':')) return {variable, rest};
  return {variable, rest.empty() ? entry : entry + ':' + rest};
}

std::vector<std::string> layers_other_than_ours() {
  std::vector<std::string> layers = split(value_of_variable("OPENCL_LAYERS"), ":");
  const auto is_ours = [](const std::filesystem::path& layer) {
    return starts_with(layer.filename().native(), "libclslice.so");
  };
  layers.erase(std::remove_if(layers.begin(), layers.end(), is_ours), layers.end());
  return layers;
}

struct Need {
  Route::Kind kind;
  std::string reason;
  const char* library_name = opencl_library_names[0];  ///< The stand-in looks for the real library of its own name.
};

Need system_need() {
  using Kind = Route::Kind;
  if (!value_of_variable(opencl_library_variable).empty()) {
    return {find_linkable_driver() ? Kind::preload : Kind::stand_in,
            fmt::format("{} names the library", opencl_library_variable)};
  }
  std::optional<Need> need;
  for (const char* name : opencl_library_names) {
    const auto library = find_opencl_library(name);
    if (!library) continue;
    // The linker records a library's own name, so a program that was linked through a link to libmali needs libmali.
    const std::string target = std::filesystem::canonical(library->path).filename();
    if (!library->takes_layers && !starts_with(target, "libOpenCL.")) {
      return {Kind::preload, fmt::format("{} is a link to {}, which takes no layers", library->path, target), name};
    }
    if (!library->driver_inside.empty()) {
      return {Kind::preload, fmt::format("{} is an empty shell around {}", library->path, library->driver_inside),
              name};
    }
    if (!library->takes_layers) need = Need{Kind::stand_in, library->path + " takes no layers"};
    if (!need) need = Need{Kind::layer, library->path + " takes layers"};
  }
  if (const auto driver = find_linkable_driver())
    return {Kind::preload, fmt::format("programs can be linked to {}, which takes no layers", driver->path)};
  if (!need) return {Kind::stand_in, "no libOpenCL was found"};
  // ocl-icd splits the variable in place, so the children of a program that uses OpenCL inherit only its first entry.
  if (need->kind == Kind::layer && !layers_other_than_ours().empty()) {
    return {Kind::stand_in, "OPENCL_LAYERS lists other layers, and a program's children may inherit only the first"};
  }
  return *need;
}

}  // namespace

const char* Route::name() const { return route_names[static_cast<std::size_t>(kind)]; }

// A path cannot hold a space there, but a bare name is searched for.
std::string Route::preloaded() const { return contains(stand_in.native(), " ") ? stand_in.filename() : stand_in; }

std::optional<Route::Kind> parse_route(std::string_view text) {
  std::string name = lower_case(trim(text));
  std::replace(name.begin(), name.end(), '_', '-');
  if (name == "auto") return std::nullopt;
  const auto* found = std::find(route_names.begin(), route_names.end(), name);
  if (found == route_names.end())
    throw bad_input("there is no route '{}'; give auto, layer, stand-in or preload", text);
  return static_cast<Route::Kind>(found - route_names.begin());
}

Route choose_route(std::optional<Route::Kind> wanted) {
  const std::filesystem::path folder = own_library_folder();
  const Need need = system_need();
  Route route{wanted.value_or(need.kind), wanted ? "it was asked for" : need.reason, {}};
  route.layer = folder / CLSLICE_SONAME;
  route.stand_in = folder / "clslice" / need.library_name;

  // The last layer is the one nearest to the program.
  check_listable(route.layer, "OPENCL_LAYERS", ":");
  std::string layers;
  for (const std::string& layer : layers_other_than_ours()) layers += layer + ':';
  route.variables.emplace_back("OPENCL_LAYERS", layers + route.layer.native());

  if (route.kind >= Route::Kind::stand_in) {
    check_listable(route.stand_in, "LD_LIBRARY_PATH", ";");
    route.variables.push_back(with_first("LD_LIBRARY_PATH", route.stand_in.parent_path()));
  }
  if (route.kind == Route::Kind::preload) {
    // Last, since sanitizers insist on being first.
    const std::string others = value_of_variable("LD_PRELOAD");
    const std::string ours = route.preloaded();
    route.variables.emplace_back("LD_PRELOAD", others.empty() ? ours : others + ':' + ours);
  }
  // This program was named, so it is sliced on every device, also where clslice is on for the session.
  if (!value_of_variable(session_variable).empty()) route.variables.emplace_back(session_variable, "off");
  return route;
}

Route choose_session_route(std::optional<Route::Kind> wanted) {
  Route route = choose_route(wanted);
  if (!wanted && route.kind == Route::Kind::preload) route = choose_route(Route::Kind::stand_in);
  if (route.variables.back().first == session_variable) route.variables.pop_back();
  route.variables.emplace_back(session_variable, "on");
  return route;
}

}  // namespace clslice::cli
