// Finds the system's own libOpenCL without loading anything. The stand-in library is built from this file too, so it
// uses nothing else of clslice.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clslice {

/// Programs link the first, and most that use dlopen try the second before it. They can be different libraries.
inline constexpr std::array<const char*, 2> opencl_library_names{"libOpenCL.so.1", "libOpenCL.so"};

/// Names the real library, in place of the search.
inline constexpr const char* opencl_library_variable = "CLSLICE_OPENCL_LIBRARY";

struct OpenclLibrary {
  std::string path;
  bool takes_layers = false;  ///< It is an ICD loader that reads OPENCL_LAYERS.

  /// If it has no OpenCL functions itself, the library among those that it needs that has them.
  std::string driver_inside{};

  std::set<std::string> functions{};  ///< The OpenCL functions that the one or the other exports.
};

/// Empty unless the file is a library for this process's architecture, and not a copy of clslice's stand-in.
std::optional<OpenclLibrary> examine_opencl_library(const std::string& path);

/// The folders that a file in the format of ld.so.conf lists, with those of the files that it includes.
std::vector<std::string> configured_library_folders(const std::string& file);

/// What the dynamic linker would give this program for `name` if there were no stand-in.
std::optional<OpenclLibrary> find_opencl_library(const std::string& name);

/// An installed driver that programs may be linked to by its own name, and so pass by any libOpenCL.
std::optional<OpenclLibrary> find_linkable_driver();

}  // namespace clslice
