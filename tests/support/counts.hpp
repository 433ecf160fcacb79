#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <stdexcept>

#include "core/text.hpp"

namespace clslice::testing {

/// Reads arguments of the form NAME=COUNT, and prints what is in force. At any other it shows the usage, and exits.
inline void read_counts(int argc, char** argv, const std::map<std::string, std::uint64_t*>& counts) {
  std::string usage = fmt::format("Usage: {}", argv[0]);
  for (const auto& [name, count] : counts) usage += fmt::format(" [{}={}]", name, *count);
  for (int index = 1; index < argc; ++index) {
    try {
      const std::vector<std::string> parts = split(argv[index], "=");
      *counts.at(parts.at(0)) = parse_count(parts.at(1));
    } catch (const std::exception&) {
      fmt::print(stderr, "Cannot use '{}'. {}\n", argv[index], usage);
      std::exit(2);
    }
  }
  for (const auto& [name, count] : counts) fmt::print("{}={} ", name, *count);
  fmt::print("\n");
}

}  // namespace clslice::testing
