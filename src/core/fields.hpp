// Encodes a list of byte strings as one string. Each is written as its length in decimal, a colon, and its bytes, so
// binary data is preserved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clslice {

std::string join_fields(const std::vector<std::string>& fields);

/// Empty if the bytes are not such a list.
std::vector<std::string> split_fields(std::string_view bytes);

/// 64 bits of FNV-1a, in hexadecimal. It guards against accidental differences, not against an attacker.
std::string digest(std::string_view bytes);

}  // namespace clslice
