#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "bench/program_shell.hpp"
#include "core/text.hpp"

namespace clslice::bench {

/// The check for a count. CLI11's own check for a positive number prints its upper limit in 309 digits.
inline CLI::Validator at_least_one() { return CLI::Range(1, std::numeric_limits<int>::max()).description(""); }

inline void add_device_option(CLI::App& app, std::string& selector) {
  app.add_option("--device", selector, "gpu, cpu, an index, or part of a name (default: the first GPU, else any)");
}

/// `time` holds the default.
inline void add_run_time_option(CLI::App& app, Duration& time) {
  const auto set = [&time](const std::string& text) {
    time = parse_duration(text);
    if (time < Duration(1) || time > Duration(60000)) throw CLI::ValidationError("--run-time", "it is from 1ms to 60s");
  };
  app.add_option_function<std::string>(
      "--run-time", set, fmt::format("What each workload is sized to take (default: {:g}ms)", time.count()));
}

/// Adds --only, which removes from `all` the entries that are not named. The rest keep their order.
template <class Named>
void add_only_option(CLI::App& app, std::vector<Named>& all, const std::string& description) {
  std::vector<std::string> names(all.size());
  std::transform(all.begin(), all.end(), names.begin(), std::mem_fn(&Named::name));
  const auto keep = [&all](const std::vector<std::string>& only) {
    const auto is_left_out = [&](const Named& one) { return std::count(only.begin(), only.end(), one.name) == 0; };
    all.erase(std::remove_if(all.begin(), all.end(), is_left_out), all.end());
  };
  app.add_option_function<std::vector<std::string>>("--only", keep, description)
      ->delimiter(',')
      ->transform(CLI::IsMember(names, CLI::ignore_case));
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
