#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clslice {

/// All that the driver was given to make a program, but for files that it read by itself.
struct Recipe {
  struct Unit {
    std::string source;
    std::string options;
    std::vector<std::pair<std::string, std::string>> headers;  ///< clCompileProgram's, as name and text.
  };

  std::vector<Unit> units;

  /// Set if the units were compiled and linked. Otherwise there is one, made by clBuildProgram.
  std::optional<std::string> link_options;

  /// Whether building it again may give other code, because it includes files or reads the date. Errs towards yes.
  bool may_change() const;

  bool allows_non_uniform_groups() const;

  /// Whether its groups might wait for one another, which takes an atomic's result, a volatile or a fence. Errs towards
  /// yes.
  bool may_wait_across_groups() const;

  /// Whether its own text shows a use of cl/resumable.h.
  bool has_marked_loops() const;

  std::string serialize() const;
  static std::optional<Recipe> deserialize(std::string_view bytes);
};

}  // namespace clslice
