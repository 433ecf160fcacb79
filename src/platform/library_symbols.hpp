// Reads what a library or a program has to do with OpenCL from its file, without loading it. The stand-in library is
// built from this file too, so it uses nothing else of clslice.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clslice {

struct LibrarySymbols {
  std::vector<std::string> needed;  ///< The libraries that the dynamic linker loads with it.

  // Functions whose names are "cl" and then a capital letter.
  std::set<std::string> exported;
  std::set<std::string> imported;
};

/// Empty unless the file is an ELF object for this process's architecture. The lists are empty if it has been stripped
/// of its section headers.
std::optional<LibrarySymbols> read_library_symbols(const std::string& path);

bool is_opencl_name(const char* name);

}  // namespace clslice
