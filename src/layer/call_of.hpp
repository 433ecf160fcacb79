#pragma once

#include <tuple>
#include <type_traits>

#include "layer/routes.hpp"

namespace clslice::layer {

/// The index of the first parameter of type `Wanted`, or one past the last if there is none.
template <class Wanted, class... Parameters>
constexpr std::size_t index_of() {
  constexpr bool matches[] = {std::is_same_v<Wanted, Parameters>..., true};
  std::size_t index = 0;
  while (!matches[index]) ++index;
  return index;
}

/// Finds the wait list and the event, if it has them, among the parameters of any clEnqueue function.
template <class... Parameters>
Call call_of(cl_command_queue queue, Parameters... parameters) {
  const std::tuple all(parameters...);
  Call call{queue};
  if constexpr (constexpr auto list = index_of<const cl_event*, Parameters...>(); list < sizeof...(Parameters))
    call.wait_list = {std::get<list - 1>(all), std::get<list>(all)};
  if constexpr (index_of<cl_event*, Parameters...>() < sizeof...(Parameters)) call.event = std::get<cl_event*>(all);
  return call;
}

}  // namespace clslice::layer
