// Values as people type them. Nothing here depends on the program's locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clslice/duration.hpp"

namespace clslice {

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::string lower_case(std::string_view text);

/// C source without its backslash-newline pairs, which may stand in the middle of a word.
std::string spliced(std::string_view source);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

/// The non-empty runs between any of the `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);

// Each parser throws an Error that quotes the text and shows a good example.

/// "4ms", "500 us", "2s". A bare number is milliseconds.
Duration parse_duration(std::string_view text);

/// "80%" or "0.8". A bare whole number above 1 can only be a percentage.
double parse_fraction(std::string_view text);

std::uint64_t parse_count(std::string_view text);
bool parse_switch(std::string_view text);

/// Three significant digits in a fitting unit, which parse_duration reads back.
std::string to_text(Duration duration);

/// "work-group 7", or "work-groups 7 to 9".
std::string groups_text(std::uint64_t first, std::uint64_t count);

}  // namespace clslice
