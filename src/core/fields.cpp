#include "core/fields.hpp"

#include <fmt/core.h>

#include <charconv>

namespace clslice {

std::string join_fields(const std::vector<std::string>& fields) {
  std::string bytes;
  for (const std::string& field : fields) bytes.append(std::to_string(field.size())).append(":").append(field);
  return bytes;
}

std::vector<std::string> split_fields(std::string_view bytes) {
  std::vector<std::string> fields;
  while (!bytes.empty()) {
    std::size_t size = 0;
    const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size);
    bytes.remove_prefix(static_cast<std::size_t>(end - bytes.data()));
    if (error != std::errc{} || bytes.size() <= size || bytes.front() != ':') return {};
    fields.emplace_back(bytes.substr(1, size));
    bytes.remove_prefix(1 + size);
  }
  return fields;
}

std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace clslice
