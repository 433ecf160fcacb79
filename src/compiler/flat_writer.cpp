#include "compiler/flat_writer.hpp"

#include <fmt/core.h>

namespace clslice {

std::string line_directive(std::string_view file, unsigned line) {
  std::string name;
  for (const char character : file) {
    const auto byte = static_cast<unsigned char>(character);
    // A question mark could begin a trigraph.
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    name += is_plain ? std::string(1, character) : fmt::format("\\{:03o}", byte);
  }
  return fmt::format("#line {} \"{}\"\n", line, name);
}

void FlatWriter::end_line() {
  if (text_.empty() || text_.back() == '\n') return;
  text_ += '\n';
  ++line_;
}

bool FlatWriter::move_to(std::string_view file, unsigned line) {
  constexpr unsigned most_blank_lines = 4;
  if (text_.empty() || file != file_ || line < line_ || line - line_ > most_blank_lines) {
    end_line();
    text_ += line_directive(file, line);
    file_ = file;
  } else {
    text_.append(line - line_, '\n');
  }
  line_ = line;
  return text_.back() == '\n';
}

void FlatWriter::directive(std::string_view file, unsigned line, std::string_view text) {
  end_line();
  move_to(file, line);
  text_ += text;
  end_line();
}

std::string FlatWriter::finish() {
  end_line();
  return std::move(text_);
}

}  // namespace clslice
