// What the benchmark programs have in common: exit statuses, errors, warnings and the progress bar.
#pragma once

#include <functional>
#include <string>

#include "bench/rig.hpp"

namespace clslice::bench {

enum ExitStatus { exit_success = 0, exit_failure = 1, exit_bad_input = 2 };

/// Runs `body` with Ctrl-C handled, and turns what it throws into a message and a status.
int run_program(const std::function<int()>& body);

/// Warns if no device was asked for and there is no GPU.
Rig open_device(const std::string& selector);

/// Writes to stdout at once. Throws if it cannot.
void print_now(const std::string& text);

void print_warning(const std::string& warning);

/// A callback that draws a bar on stderr, and erases it at 1. Empty if stderr is not a terminal.
std::function<void(double)> progress_bar();

}  // namespace clslice::bench
