// clslice-fuzz: see docs/internals/building.md. Inputs are mutated samples, and those that are accepted are mutated
// further.

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "clslice/error.hpp"
#include "parsers.hpp"
#include "support/counts.hpp"

namespace clslice::fuzz {
namespace {

constexpr std::size_t most_input_bytes = 16384;
constexpr std::size_t most_kept_inputs = 500;

class Mutator {
 public:
  Mutator(std::uint64_t seed, const std::vector<std::string>& samples)
      : random_(seed), inputs_(samples), sample_count_(samples.size()) {}

  std::string next() {
    std::string input = inputs_[pick(pick(2) == 0 ? sample_count_ : inputs_.size())];
    do mutate(input);
    while (pick(2) == 0);
    return input.substr(0, most_input_bytes);
  }

  void keep(std::string input) {
    if (inputs_.size() < sample_count_ + most_kept_inputs) return inputs_.push_back(std::move(input));
    inputs_[sample_count_ + pick(most_kept_inputs)] = std::move(input);
  }

 private:
  std::size_t pick(std::size_t count) { return static_cast<std::size_t>(random_() % count); }

  std::string any_of(std::initializer_list<const char*> texts) { return texts.begin()[pick(texts.size())]; }

  void replace_number(std::string& input, std::size_t from) {
    const std::size_t at = std::min(input.find_first_of("0123456789", from), input.size());
    input.replace(at, input.find_first_not_of("0123456789.", at) - at,
                  any_of({"0",
                          "-1",
                          "-0.0",
                          "1",
                          "0.0000001",
                          "1e-320",
                          "1e19",
                          "1e308",
                          "-1e308",
                          "1e999",
                          "nan",
                          "inf",
                          "2147483648",
                          "4294967296",
                          "9223372036854775807",
                          "18446744073709551615",
                          "18446744073709551616",
                          "null",
                          "[]",
                          "\"\""}));
  }

  /// For binary formats: the ends of the integers, which as doubles are a NaN and so on, and the infinity.
  void replace_word(std::string& input, std::size_t at) {
    const std::uint64_t words[] = {0, 1, 17, UINT64_MAX, INT64_MAX, 0x7FF0ULL << 48U, 0x7FEFULL << 48U, random_()};
    const std::uint64_t word = words[pick(std::size(words))];
    input.replace(at - at % sizeof word, sizeof word, reinterpret_cast<const char*>(&word), sizeof word);
  }

  void mutate(std::string& input) {
    const std::size_t at = pick(input.size() + 1);
    const std::size_t length = pick(1 + (pick(4) == 0 ? input.size() : 8));
    const std::string& other = inputs_[pick(inputs_.size())];
    switch (pick(8)) {
      case 0:
        input.replace(at, 1, 1, static_cast<char>(pick(256)));
        break;
      case 1:
        input.erase(at, length);
        break;
      case 2:
        input.insert(at, other, pick(other.size() + 1), length);
        break;
      case 3:
        input.insert(
            at,
            any_of({"\n", "\r\n", " ", "\t", "\xEF\xBB\xBF", "\xC2\xA0", "\xC2\xB5", "\xFF", "\\", "\\\n", "\"", "'",
                    "[",  "]",    "{", "}",  "{}",           "%s",       ":",        ",",    ".",  "=",    "#",  "-",
                    "e",  "s"}));
        break;
      case 4:
        input.insert(at, pick(2000), at < input.size() ? input[at] : '[');
        break;
      case 5:
        replace_word(input, at);
        break;
      default:
        replace_number(input, at);
    }
  }

  std::mt19937_64 random_;
  std::vector<std::string> inputs_;  // The samples, and then what was accepted.
  std::size_t sample_count_;
};

std::string escaped(const std::string& input) {
  std::string text;
  for (const unsigned char byte : input.substr(0, 2000)) {
    text += byte == '\n' || (byte >= ' ' && byte <= '~') ? std::string(1, static_cast<char>(byte))
                                                         : fmt::format("\\x{:02x}", byte);
  }
  return text;
}

bool accepts(const Parser& parser, const std::string& input) {
  try {
    return parser.parse(input);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::bad_input) throw;
    return false;
  }
}

/// Whether it found no fault.
bool fuzz(const Parser& parser, std::uint64_t inputs, std::uint64_t seed) {
  fmt::print("{}: ", parser.name);
  std::string input;
  try {
    for (const std::string& sample : parser.samples) {
      if (!parser.parse(input = sample)) throw std::logic_error("a sample is refused");
    }
    Mutator mutator(seed, parser.samples);
    std::uint64_t accepted = 0;
    for (std::uint64_t count = 0; count < inputs; ++count) {
      if (!accepts(parser, input = mutator.next())) continue;
      ++accepted;
      mutator.keep(input);
    }
    fmt::print("{} inputs, {} accepted\n", inputs, accepted);
    return true;
  } catch (const std::exception& error) {
    fmt::print("FAILED: {}\nThe input, of {} bytes:\n{}\n", escaped(error.what()), input.size(), escaped(input));
    return false;
  }
}

}  // namespace
}  // namespace clslice::fuzz

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // A sanitizer ends the process with no flush.
  std::uint64_t inputs = 100'000;
  std::uint64_t seed = 1;
  clslice::testing::read_counts(argc, argv, {{"inputs", &inputs}, {"seed", &seed}});
  bool is_clean = true;
  for (const clslice::fuzz::Parser& parser : clslice::fuzz::all_parsers()) {
    is_clean &= clslice::fuzz::fuzz(parser, inputs, seed);
  }
  return is_clean ? 0 : 1;
}
