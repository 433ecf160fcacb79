#pragma once

#include <CLI/CLI.hpp>
#include <limits>
#include <optional>
#include <string>

#include "bench/program_shell.hpp"

namespace clslice::bench {

/// The check for a count. CLI11's own for a positive number prints its upper limit in 309 digits.
inline CLI::Validator at_least_one() { return CLI::Range(1, std::numeric_limits<int>::max()).description(""); }

inline void add_device_option(CLI::App& app, std::string& selector) {
  app.add_option("--device", selector, "gpu, cpu, an index, or part of a name (default: the first GPU, else any)");
}

/// The exit status, if the command line is bad or asks for help.
inline std::optional<int> parse_or_explain(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_success : exit_bad_input;
  }
}

}  // namespace clslice::bench
