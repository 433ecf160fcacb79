#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clslice {

/// Some drivers take the quotes out of -DNAME="text", as a shell would, and others make a string of it.
enum class QuotedValues { unquoted, strings };

/// What the options of clBuildProgram or clCompileProgram mean for reading the source.
struct BuildOptions {
  struct Macro {
    std::string name;                 ///< With its parameters, if it has any.
    std::optional<std::string> body;  ///< Unset for -U.
  };

  /// Throws an Error for an option that might change what the source means in a way that is not followed here.
  BuildOptions(std::string_view text, QuotedValues quoted_values);

  std::vector<Macro> macros;
  std::vector<std::string> include_folders;
  std::vector<std::string> included_files;
  std::optional<int> version;  ///< From -cl-std, as __OPENCL_C_VERSION__ gives it.
  bool has_single_precision_constants = false;
  bool has_quoted_values = false;

  /// As they were written, the options that still apply once the source is preprocessed.
  std::string remaining;
};

}  // namespace clslice
