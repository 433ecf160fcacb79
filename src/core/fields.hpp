// A list of byte strings as one: each is its length in decimal, a colon, and its bytes. Binaries pass through intact.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clslice {

std::string join_fields(const std::vector<std::string>& fields);

/// Empty if the bytes are not such a list.
std::vector<std::string> split_fields(std::string_view bytes);

/// 64 bits of FNV-1a, in hexadecimal. It tells apart what differs by chance, not by design.
std::string digest(std::string_view bytes);

}  // namespace clslice
