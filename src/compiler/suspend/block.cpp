#include "compiler/suspend/block.hpp"

#include <fmt/core.h>

namespace clslice::suspend {

void Block::add(const std::string& code) {
  if (parts_.empty() || parts_.back().kind != Part::Kind::plain) parts_.push_back({Part::Kind::plain, "", last_stop_});
  parts_.back().code += code + "\n";
}

void Block::add_stopping(std::string code, std::size_t last_stop) {
  parts_.push_back({Part::Kind::stopping, std::move(code) + "\n", last_stop_ = last_stop});
}

void Block::add_label(const std::string& label) { parts_.push_back({Part::Kind::label, label + ":;\n", last_stop_}); }

std::string Block::text() const {
  std::string text = "{\n" + declarations;
  for (const Part& part : parts_) {
    if (part.kind == Part::Kind::label || part.last_stop == last_stop_) {
      text += part.code;
    } else if (part.kind == Part::Kind::plain) {
      text += fmt::format("if (clslice_at == 0) {{\n{}}}\n", part.code);
    } else {
      text += fmt::format("if (clslice_at <= {}) {{\n{}}}\n", part.last_stop, part.code);
    }
  }
  return text + "}";
}

}  // namespace clslice::suspend
