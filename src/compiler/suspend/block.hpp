#pragma once

#include <string>
#include <vector>

#include "compiler/suspend/variable.hpp"

namespace clslice::suspend {

/// A compound statement of the rewritten kernel, while it is being written.
///
/// A *stop* is a place where a work-item can be suspended. Stops are numbered from 1 in the order of the text.
/// `clslice_at` is zero while a work-item runs, and is the number of a stop while the item skips ahead to that stop.
/// While skipping, the item enters a block only if the stop is inside it.
class Block {
 public:
  Tick opened = 0;
  std::string declarations;
  std::vector<Variable*> variables;  ///< Those whose scope ends with it.

  /// Code with no stop.
  void add(const std::string& code);

  /// Code whose highest stop is `last_stop`.
  void add_stopping(std::string code, std::size_t last_stop);

  /// A label is never skipped, so that a loop made by a goto is still entered only at its head.
  void add_label(const std::string& label);

  std::string text() const;

 private:
  struct Part {
    enum class Kind { plain, stopping, label } kind;
    std::string code;
    std::size_t last_stop = 0;
  };

  std::vector<Part> parts_;
  std::size_t last_stop_ = 0;
};

}  // namespace clslice::suspend
