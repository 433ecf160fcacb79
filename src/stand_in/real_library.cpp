#include "stand_in/real_library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "platform/library_symbols.hpp"
#include "stand_in/loaded_object.hpp"

namespace clslice::stand_in {
namespace {

/// Empty unless the library of this name is loaded, and it or one that it needs is a driver.
std::optional<OpenclLibrary> loaded_driver(const std::string& name) {
  void* const library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  void* const function = library != nullptr ? dlsym(library, "clGetPlatformIDs") : nullptr;
  if (library != nullptr) dlclose(library);
  dlerror();  // The program must not find the error of our look-up there.
  Dl_info home{};
  return function != nullptr && dladdr(function, &home) != 0 ? examine_opencl_library(home.dli_fname) : std::nullopt;
}

/// The driver that the program or a plug-in was linked to in place of libOpenCL, as with -lmali. A driver that is
/// loaded only for its OpenGL functions does not count, since the program's OpenCL calls would not have gone there.
std::optional<OpenclLibrary> linked_driver() {
  std::vector<std::string> loaded;
  LoadedObject::for_each([&](const LoadedObject& object) {
    if (!object.holds(reinterpret_cast<void*>(&linked_driver)) && object.may_import_opencl())
      loaded.emplace_back(object.path());
  });
  const auto is_opencl = [](const std::string& name) { return name.rfind("libOpenCL.", 0) == 0; };
  for (const std::string& path : loaded) {
    const auto symbols = read_library_symbols(path);
    if (!symbols || symbols->imported.empty() || std::any_of(symbols->needed.begin(), symbols->needed.end(), is_opencl))
      continue;
    for (const std::string& name : symbols->needed) {
      if (auto driver = loaded_driver(name)) return driver;
    }
  }
  return std::nullopt;
}

std::optional<OpenclLibrary> installed_library() {
  // The name that the program asked for comes first, since on a board the two can lead to different libraries.
  if (auto library = find_opencl_library(own_path().filename())) return library;
  for (const char* name : opencl_library_names) {
    if (auto library = find_opencl_library(name)) return library;
  }
  return find_linkable_driver();
}

}  // namespace

bool is_in_stand_in(const void* function) {
  bool is_in = false;
  LoadedObject::for_each([&](const LoadedObject& object) {
    is_in = is_in || (object.holds(function) && object.holds(reinterpret_cast<void*>(&linked_driver)));
  });
  return is_in;
}

const std::filesystem::path& own_path() {
  static const auto* const path = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&linked_driver), &self);
    std::error_code ignored;
    return new std::filesystem::path(std::filesystem::absolute(self.dli_fname, ignored));  // Exit handlers may call us.
  }();
  return *path;
}

OpenclLibrary real_library() {
  if (const char* named = secure_getenv(opencl_library_variable); named != nullptr && named[0] != '\0') {
    if (auto library = named[0] == '/' ? examine_opencl_library(named) : find_opencl_library(named)) return *library;
    throw std::runtime_error(std::string(opencl_library_variable) + " is '" + named +
                             "', which is not a driver or loader for this program; give the full path of one");
  }
  if (auto library = linked_driver()) return *library;
  // The search reads several files, and is made both as the stand-in loads and at its first call.
  static const auto* const installed = new std::optional(installed_library());
  if (*installed && (*installed)->path[0] == '/') return **installed;
  if (auto library = installed_library()) return *library;  // The program may have changed its folder since.
  throw std::runtime_error(
      std::string("there is no libOpenCL but clslice's stand-in; install an OpenCL driver, or set ") +
      opencl_library_variable + " to its path");
}

}  // namespace clslice::stand_in
