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

/// On one line.
std::string json_text(const Json& json);

/// `text` beside its label, wrapped. Its lines after the first are commands, and stay whole so that they can be copied.
std::string paragraph(const std::string& label, const std::string& text);

/// As one word for a POSIX shell. It is in quotes only if it needs them.
std::string shell_word(const std::string& text);

/// From now on, whatever else writes to stdout goes to stderr. Some drivers print a banner, which would spoil a report.
void reserve_stdout();

/// To stderr, for when stdout is another program's.
void print_aside(const std::string& text);

void print_warning(const std::string& text);
void print_error(const std::string& text);

}  // namespace clslice::cli
