// text.cpp, json.cpp and plot.cpp implement this.
#pragma once

#include <string>

#include "bench/tradeoff/results.hpp"

namespace clslice::bench {

std::string heading_of(const Tradeoff& tradeoff);
std::string table_of(const Sweep& sweep);

/// Where clslice is beaten, and its figures beside their targets.
std::string verdict_of(const Tradeoff& tradeoff);

std::string as_text(const Tradeoff& tradeoff);
std::string as_json(const Tradeoff& tradeoff);
std::string as_svg(const Tradeoff& tradeoff);

/// Reads a file of what as_json() gives. Throws Error.
Tradeoff load_tradeoff(const std::string& path);

}  // namespace clslice::bench
