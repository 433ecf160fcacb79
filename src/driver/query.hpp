// The clGet*Info calls, by return value: query<cl_uint>(driver().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/status.hpp"
#include "driver/table.hpp"

namespace clslice {

/// Empty if the driver does not know the query, as an older one may not.
template <class T, class GetInfo, class... Subject>
std::optional<T> try_query(GetInfo get_info, Subject... subject) {
  T value{};
  if (get_info(subject..., sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

template <class T, class GetInfo, class... Subject>
T query(GetInfo get_info, Subject... subject) {
  T value{};
  check(get_info(subject..., sizeof value, &value, nullptr), "a query of an OpenCL object");
  return value;
}

template <class T, class GetInfo, class... Subject>
std::vector<T> query_list(GetInfo get_info, Subject... subject) {
  std::size_t bytes = 0;
  check(get_info(subject..., 0, nullptr, &bytes), "a query of an OpenCL object");
  std::vector<T> values(bytes / sizeof(T));
  if (bytes != 0) check(get_info(subject..., bytes, values.data(), nullptr), "a query of an OpenCL object");
  return values;
}

template <class GetInfo, class... Subject>
std::string query_text(GetInfo get_info, Subject... subject) {
  std::vector<char> text = query_list<char>(get_info, subject...);
  text.push_back('\0');
  return text.data();
}

}  // namespace clslice
