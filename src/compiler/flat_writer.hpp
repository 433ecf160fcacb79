#pragma once

#include <string>
#include <string_view>

namespace clslice {

/// The directive that gives the next line this place.
std::string line_directive(std::string_view file, unsigned line);

/// Writes text so that each piece keeps the file and line that it came from.
class FlatWriter {
 public:
  /// Returns whether that began a new line.
  bool move_to(std::string_view file, unsigned line);

  void append(std::string_view text) { text_ += text; }

  /// On a line of its own.
  void directive(std::string_view file, unsigned line, std::string_view text);

  std::size_t size() const { return text_.size(); }
  std::string finish();

 private:
  void end_line();

  std::string text_;
  std::string file_;
  unsigned line_ = 0;
};

}  // namespace clslice
