// A message is its heading, and then its values in the order of their declaration. A number is in decimal and ends in
// a colon. A string or a list is its length and then its content. The types alone decide how values nest, so no
// message can drive the decoder any deeper.

#include "facts/protocol.hpp"

#include <charconv>
#include <type_traits>

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"

namespace clslice {
namespace wire {
namespace {

/// Raise it when a released struct below, or the meaning of one of its fields, changes.
constexpr int version = 1;

/// The limit for all the lists of one message together. An element takes far more room in memory than in the message.
constexpr std::size_t most_elements = 2'000'000;

// Each struct names its fields once, for both directions. The binding does not compile if one is left out.
#define CLSLICE_FIELDS(Type, ...)                                                                   \
  template <class Codec, class T>                                                                   \
  std::enable_if_t<std::is_same_v<std::remove_const_t<T>, Type>> fields_of(Codec& codec, T& item) { \
    auto& [__VA_ARGS__] = item;                                                                     \
    codec.all(__VA_ARGS__);                                                                         \
  }

CLSLICE_FIELDS(Recipe::Unit, source, options, headers)
CLSLICE_FIELDS(Recipe, units, link_options)
CLSLICE_FIELDS(DriverMacro, is_defined, value)
CLSLICE_FIELDS(Question, recipe, working_folder, address_bits, macros, il, may_keep_barriers)
CLSLICE_FIELDS(Formula::Step, kind, left, right, value)
CLSLICE_FIELDS(Formula, steps)
CLSLICE_FIELDS(Finding, what, file, line)
CLSLICE_FIELDS(LoopFacts, place, trips)
CLSLICE_FIELDS(Suspension, source, obstacle, fuel_work, local_arguments)
CLSLICE_FIELDS(KernelFacts, place, argument_names, argument_types, memory_arguments, range_queries, obstacles,
               program_variables, waits_across_groups, group_uses, uneven_work, data_dependent_work, steering_arguments,
               loops, item_work, has_marked_loop, twin_source, own_source, suspension)
CLSLICE_FIELDS(ProgramFacts, failure, kernels, twin_options)
CLSLICE_FIELDS(FileSeen, path, digest)
CLSLICE_FIELDS(Answer, open_macros, files, facts)

#undef CLSLICE_FIELDS

std::string heading(std::string_view kind) { return fmt::format("clslice {} {}\n", kind, version); }

struct Encoder {
  std::string bytes;

  template <class... Values>
  void all(const Values&... values) {
    (one(values), ...);
  }

  template <class T>
  void one(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      one(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
      bytes.append(std::to_string(+value)).push_back(':');
    } else {
      fields_of(*this, value);
    }
  }

  void one(const std::string& text) {
    one(text.size());
    bytes += text;
  }

  template <class T>
  void one(const std::optional<T>& value) {
    one(value.has_value());
    if (value) one(*value);
  }

  template <class First, class Second>
  void one(const std::pair<First, Second>& pair) {
    all(pair.first, pair.second);
  }

  template <class T>
  void one(const std::vector<T>& list) {
    one(list.size());
    for (const T& element : list) one(element);
  }

  template <class T>
  void one(const std::map<std::string, T>& map) {
    one(map.size());
    for (const auto& entry : map) one(entry);
  }
};

struct Decoder {
  std::string_view rest;
  std::size_t elements_left = most_elements;

  static void require(bool holds) {
    if (!holds) throw bad_input("the message is damaged or cut short");
  }

  template <class T>
  T next() {
    T value{};
    one(value);
    return value;
  }

  std::size_t list_size() {
    const auto size = next<std::size_t>();
    require(size <= rest.size());
    if (size > elements_left) throw bad_input("the message holds over {} values", most_elements);
    elements_left -= size;
    return size;
  }

  template <class... Values>
  void all(Values&... values) {
    (one(values), ...);
  }

  template <class T>
  void one(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(next<std::underlying_type_t<T>>());
    } else if constexpr (std::is_same_v<T, bool>) {
      const auto number = next<unsigned>();
      require(number <= 1);
      value = number == 1;
    } else if constexpr (std::is_integral_v<T>) {
      const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
      rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
      require(error == std::errc{} && starts_with(rest, ":"));
      rest.remove_prefix(1);
    } else {
      fields_of(*this, value);
      if constexpr (std::is_same_v<T, Formula>) require(value.is_valid());
    }
  }

  void one(std::string& text) {
    const auto size = next<std::size_t>();
    require(size <= rest.size());
    text = rest.substr(0, size);
    rest.remove_prefix(size);
  }

  template <class T>
  void one(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }

  template <class First, class Second>
  void one(std::pair<First, Second>& pair) {
    all(pair.first, pair.second);
  }

  template <class T>
  void one(std::vector<T>& list) {
    list.clear();
    for (std::size_t left = list_size(); left > 0; --left) list.push_back(next<T>());
  }

  template <class T>
  void one(std::map<std::string, T>& map) {
    for (std::size_t left = list_size(); left > 0; --left) {
      require(map.insert(next<std::pair<std::string, T>>()).second);
    }
  }
};

template <class Message>
std::string encoded(std::string_view kind, const Message& message) {
  Encoder encoder{heading(kind)};
  encoder.one(message);
  return std::move(encoder.bytes);
}

template <class Message>
Message decoded(std::string_view kind, std::string_view bytes) {
  if (bytes.size() > most_message_bytes) throw bad_input("the message is over {} MiB", most_message_bytes >> 20U);
  const std::string start = heading(kind);
  if (!starts_with(bytes, start)) throw bad_input("the message is not one of this version of clslice");
  Decoder decoder{bytes.substr(start.size())};
  auto message = decoder.next<Message>();
  Decoder::require(decoder.rest.empty());
  return message;
}

}  // namespace
}  // namespace wire

std::uint64_t content_digest(std::string_view content) { return std::stoull(digest(content), nullptr, 16); }

std::string encode(const Question& question) { return wire::encoded("question", question); }
std::string encode(const Answer& answer) { return wire::encoded("answer", answer); }
Question decode_question(std::string_view bytes) { return wire::decoded<Question>("question", bytes); }
Answer decode_answer(std::string_view bytes) { return wire::decoded<Answer>("answer", bytes); }

}  // namespace clslice
