#pragma once

#include <fmt/core.h>

#include <utility>

#include "clslice/error.hpp"

namespace clslice {

template <class... Values>
Error bad_input(int code, fmt::format_string<Values...> format, Values&&... values) {
  return {Error::Kind::bad_input, fmt::format(format, std::forward<Values>(values)...), code};
}

template <class... Values>
Error bad_input(fmt::format_string<Values...> format, Values&&... values) {
  return bad_input(0, format, std::forward<Values>(values)...);
}

template <class... Values>
Error failure(int code, fmt::format_string<Values...> format, Values&&... values) {
  return {Error::Kind::failure, fmt::format(format, std::forward<Values>(values)...), code};
}

}  // namespace clslice
