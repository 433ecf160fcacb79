#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clslice {

/// Everything that the driver was given to build a program, except the files that it read by itself.
struct Recipe {
  struct Unit {
    std::string source;
    std::string options;
    std::vector<std::pair<std::string, std::string>> headers;  ///< clCompileProgram's, as name and text.
  };

  std::vector<Unit> units;

  /// Set if the units were compiled and linked. Otherwise there is one, made by clBuildProgram.
  std::optional<std::string> link_options;

  /// Whether building it again may give different code, because it includes files or uses the date. If in doubt, true.
  bool may_change() const;

  bool allows_non_uniform_groups() const;

  /// Whether its groups might wait for one another, which needs an atomic's result, a volatile access or a fence. If in
  /// doubt, true.
  bool may_wait_across_groups() const;

  /// Whether its own text shows a use of cl/resumable.h.
  bool has_marked_loops() const;

  std::string serialize() const;
  static std::optional<Recipe> deserialize(std::string_view bytes);
};

}  // namespace clslice
