#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace clslice::cli {

using Json = nlohmann::ordered_json;

// These write to stdout at once, and throw Error if they cannot.

/// Control characters in the text, but for line ends, are shown as '?': a log or a file must not drive the terminal.
void print(const std::string& text);

/// Bytes that are not UTF-8 are replaced.
void print_json(const Json& json);

void print_warning(const std::string& text);
void print_error(const std::string& text);

}  // namespace clslice::cli
