// How each type of a profile's members is read from a Value and written as one. Reading throws Error.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/profile_file.hpp"

namespace clslice::profile_values {

/// What a number may be, or a duration in milliseconds.
struct Range {
  double least = 0;
  double most = 1e9;
};

// The words for each enumeration, in its order.
inline Texts words_for(Profile::Waiting) { return {"poll", "callback"}; }
inline Texts words_for(Profile::Clock) { return {"device", "host"}; }
inline Texts words_for(ProfileFile::Basis) { return {"unstated", "derived", "measured"}; }

/// A single value as a flag would give it, so that 4, "4" and "4 ms" all go to the one parser.
inline std::string scalar_text(const Value& value) {
  if (std::holds_alternative<Texts>(value)) throw bad_input("it takes one value, not a list");
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? *text : to_toml(value);
}

/// The same, with a list as a flag would give it.
inline std::string option_text(const Value& value) {
  const auto* texts = std::get_if<Texts>(&value);
  if (texts == nullptr) return scalar_text(value);
  std::string list;
  for (const std::string& text : *texts) list += (list.empty() ? "" : ",") + text;
  return list;
}

inline std::size_t index_among(const Texts& words, const std::string& text) {
  const auto found = std::find(words.begin(), words.end(), lower_case(trim(text)));
  if (found == words.end()) throw bad_input("'{}' is not one of {}", text, to_toml(words));
  return static_cast<std::size_t>(found - words.begin());
}

inline double within(double number, Range range, const char* unit) {
  if (number >= range.least && number <= range.most) return number;
  throw bad_input("{1:g}{0} is out of range; give {2:g}{0} to {3:g}{0}", unit, number, range.least, range.most);
}

template <class T>
void read(T& member, const Value& value, [[maybe_unused]] Range range) {
  if constexpr (std::is_same_v<T, Texts>) {
    if (const auto* texts = std::get_if<Texts>(&value)) {
      member = *texts;
    } else {
      member.resize(1);
      read(member[0], value, range);
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!std::holds_alternative<std::string>(value)) throw bad_input("{} is not text in quotes", to_toml(value));
    member = std::get<std::string>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    member = parse_switch(scalar_text(value));
  } else if constexpr (std::is_same_v<T, Duration>) {
    member = Duration(within(parse_duration(scalar_text(value)).count(), range, "ms"));
  } else if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(index_among(words_for(T{}), scalar_text(value)));
  } else if constexpr (std::is_floating_point_v<T>) {
    member = within(parse_fraction(scalar_text(value)), range, "");
  } else {
    member = static_cast<T>(within(static_cast<double>(parse_count(scalar_text(value))), range, ""));
  }
}

template <class T>
void read(std::optional<T>& member, const Value& value, Range range) {
  if (lower_case(trim(scalar_text(value))) == "none") return member.reset();
  read(member.emplace(), value, range);
}

template <class T>
Value written(const T& member) {
  if constexpr (std::is_same_v<T, Duration>) {
    return fmt::format("{:g}ms", member.count());
  } else if constexpr (std::is_enum_v<T>) {
    return words_for(T{})[static_cast<std::size_t>(member)];
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return static_cast<std::int64_t>(member);
  } else {
    return member;
  }
}

template <class T>
Value written(const std::optional<T>& member) {
  return member ? written(*member) : Value(std::string("none"));
}

}  // namespace clslice::profile_values
