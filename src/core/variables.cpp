#include "core/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/option_table.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

constexpr std::size_t most_compared_bytes = 256;

/// The number of letters to insert, delete or replace.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replacing = diagonal + (letter == to[i] ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replacing, row[i] + 1, row[i + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> known_variables() {
  std::vector<std::string> names;
  for (const OptionSpec& option : option_table()) names.push_back(option.variable());
  names.insert(names.end(), {enabled_variable, "CLSLICE_COMPILER", "CLSLICE_HANG_TIMEOUT", "CLSLICE_OBSERVE",
                             "CLSLICE_OPENCL_LIBRARY", "CLSLICE_REPORT", "CLSLICE_RUNTIME_DIR", "CLSLICE_SUMMARY",
                             "CLSLICE_TRACE", "CLSLICE_RUN", session_variable, warned_variable});
  return names;
}

std::vector<UnknownVariable> unknown_variables(const char* const* environment) {
  constexpr std::string_view prefix = "clslice_";
  const std::vector<std::string> known = known_variables();
  std::vector<std::string> warned;
  std::vector<std::string> strangers;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    if (lower_case(entry.substr(0, prefix.size())) != prefix) continue;
    const std::string_view name = entry.substr(0, entry.find('='));
    const std::string_view value = entry.substr(std::min(name.size() + 1, entry.size()));
    if (name == warned_variable) warned = split(value, " ");
    if (!value.empty() && std::count(known.begin(), known.end(), name) == 0) strangers.emplace_back(name);
  }
  std::vector<UnknownVariable> unknown;
  for (const std::string& name : strangers) {
    if (std::count(warned.begin(), warned.end(), name) != 0) continue;
    unknown.push_back({name, fmt::format("there is no variable {}, so it has no effect; the nearest is {}", name,
                                         nearest_name(name, known))});
  }
  return unknown;
}

std::string nearest_name(std::string_view typed, const std::vector<std::string>& names) {
  const std::string wanted = lower_case(typed.substr(0, most_compared_bytes));
  std::string nearest;
  std::size_t least = std::string::npos;
  for (const std::string& name : names) {
    const std::string plain = lower_case(name);
    // A name that was only truncated, or that has a word added, is closer than its edit distance suggests.
    const bool is_part = starts_with(plain, wanted) || starts_with(wanted, plain);
    const std::size_t distance = edit_distance(wanted, plain) * (is_part ? 1 : 3);
    if (distance >= least) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

}  // namespace clslice
