// What the library and clslice-compiler say to each other: one question on its standard input, and one answer on its
// standard output.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "facts/facts.hpp"
#include "program/recipe.hpp"

namespace clslice {

/// How the driver's preprocessor sees a name before the program's first line.
struct DriverMacro {
  bool is_defined = false;
  std::optional<std::int64_t> value;  ///< Its value in an #if. Set if it is defined and its value was asked for.
};

struct Question {
  /// The options of its units include those that the driver takes from its environment.
  Recipe recipe;

  std::string working_folder;
  unsigned address_bits = 64;
  std::map<std::string, DriverMacro> macros;

  /// A SPIR-V module, for a program that was made from one. The recipe then has no units.
  std::string il;

  /// Whether a suspending twin may have barriers under conditions of its own, which PoCL can compile wrongly.
  bool may_keep_barriers = true;
};

/// A path that the preprocessor looked at.
struct FileSeen {
  std::string path;                     ///< Absolute.
  std::optional<std::uint64_t> digest;  ///< Of its content, by content_digest(). Unset if there was no such file.
};

struct Answer {
  /// Macros that the source tests, that neither it nor its options define, and that the question says nothing about.
  /// Each maps to whether its value is needed. If there are any, `facts` assumes that they are undefined.
  std::map<std::string, bool> open_macros;

  std::vector<FileSeen> files;
  ProgramFacts facts;
};

constexpr std::size_t most_message_bytes = 64U << 20U;

std::uint64_t content_digest(std::string_view content);

/// Each encoding carries the protocol's version. Decoding throws Error for other versions, for damaged bytes and
/// past the limit on size.
std::string encode(const Question& question);
std::string encode(const Answer& answer);
Question decode_question(std::string_view bytes);
Answer decode_answer(std::string_view bytes);

}  // namespace clslice
