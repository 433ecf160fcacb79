#include "cli/output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"

namespace clslice::cli {
namespace {

bool write_text(std::FILE* stream, std::string text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0;
}

}  // namespace

void print(const std::string& text) {
  if (!write_text(stdout, text)) throw failure(0, "cannot write the report: {}", std::strerror(errno));
}

void print_json(const Json& json) { print(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'); }

void print_warning(const std::string& text) { write_text(stderr, "clslice: warning: " + text + '\n'); }

void print_error(const std::string& text) { write_text(stderr, "clslice: error: " + text + '\n'); }

}  // namespace clslice::cli
