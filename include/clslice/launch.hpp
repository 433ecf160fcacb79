// The parameters of Dispatcher::submit. Each converts from what enqueueNDRangeKernel or setArg would take.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "clslice/handles.hpp"

namespace clslice {

/// An offset or a size in up to three dimensions: a cl::NDRange, `{width, height}`, or `{}` for none.
class Extent {
 public:
  Extent() = default;

  template <class... Size,
            class = std::enable_if_t<(sizeof...(Size) <= 3) && std::conjunction_v<std::is_integral<Size>...>>>
  Extent(Size... sizes) : dimensions_(sizeof...(Size)), sizes_{static_cast<std::size_t>(sizes)...} {}

  template <class NDRange, class = decltype(std::declval<const NDRange&>().dimensions())>
  Extent(const NDRange& range) : dimensions_(range.dimensions()) {
    for (std::size_t d = 0; d < dimensions_; ++d) sizes_[d] = static_cast<const std::size_t*>(range)[d];
  }

  std::size_t dimensions() const { return dimensions_; }

  /// Null if there are no dimensions, as clEnqueueNDRangeKernel takes it.
  const std::size_t* data() const { return dimensions_ == 0 ? nullptr : sizes_.data(); }

 private:
  std::size_t dimensions_ = 0;
  std::array<std::size_t, 3> sizes_{};
};

/// One kernel argument: a buffer, image or sampler (raw or CLHPP), cl::Local(bytes), nullptr, or a plain value.
class Argument {
 public:
  enum class Kind : unsigned char { value, memory, sampler, local };

  /// What a plain value is, as a scalar or a vector. It is checked against the type that the kernel declares.
  enum class Number : unsigned char { none, integer, floating };

  template <class T>
  Argument(const T& argument) {
    if constexpr (std::is_convertible_v<T, Borrowed<cl_mem>> || std::is_null_pointer_v<T>) {
      store(Kind::memory, Borrowed<cl_mem>(argument).get());
    } else if constexpr (std::is_convertible_v<T, Borrowed<cl_sampler>>) {
      store(Kind::sampler, Borrowed<cl_sampler>(argument).get());
    } else if constexpr (std::is_same_v<T, cl::LocalSpaceArg>) {
      store(Kind::local, argument.size_);
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                    "a kernel argument is a memory object, a sampler, local memory or a plain value");
      store(Kind::value, argument, number_of<T>());
    }
  }

  /// Local memory, for programs without cl::Local.
  static Argument local(std::size_t bytes) {
    Argument argument(bytes);
    argument.store(Kind::local, bytes);
    return argument;
  }

  Kind kind() const { return static_cast<Kind>(tag_ % number_unit); }
  Number number() const { return static_cast<Number>(tag_ / number_unit); }

  /// The bytes of the value, of the handle, or of the local memory's size.
  const std::string& bytes() const { return bytes_; }

 private:
  static constexpr unsigned number_unit = 16;

  /// OpenCL's vectors, such as cl_float4, are unions that hold their elements in an array `s`.
  template <class T, class = void>
  struct Element {
    using Type = T;
  };
  template <class T>
  struct Element<T, std::enable_if_t<std::is_union_v<T> && std::is_array_v<decltype(T::s)>>> {
    using Type = std::remove_extent_t<decltype(T::s)>;
  };

  template <class T>
  static constexpr Number number_of() {
    using Scalar = typename Element<T>::Type;
    if (std::is_integral_v<Scalar> || std::is_enum_v<Scalar>) return Number::integer;
    return std::is_floating_point_v<Scalar> ? Number::floating : Number::none;
  }

  template <class T>
  void store(Kind kind, const T& value, Number number = Number::none) {
    tag_ = static_cast<unsigned char>(static_cast<unsigned>(kind) + static_cast<unsigned>(number) * number_unit);
    bytes_.assign(reinterpret_cast<const char*>(&value), sizeof(T));
  }

  unsigned char tag_ = 0;  // Both in one byte, where a binary built against release 0.1.0 puts the Kind alone.
  std::string bytes_;
};

/// Events to wait for: `{a, b}`, or a vector of cl::Event or cl_event.
class WaitList {
 public:
  WaitList() = default;
  WaitList(std::initializer_list<Borrowed<cl_event>> events) { append(events); }

  template <class Event>
  WaitList(const std::vector<Event>& events) {
    append(events);
  }

  const std::vector<cl_event>& events() const { return events_; }

 private:
  template <class Events>
  void append(const Events& events) {
    for (const auto& event : events) events_.push_back(Borrowed<cl_event>(event).get());
  }

  std::vector<cl_event> events_;
};

}  // namespace clslice
