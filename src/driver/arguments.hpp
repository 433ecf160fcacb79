#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace clslice {

/// What a kernel's parameter is declared as, or what an argument is known to be.
enum class ArgumentType : std::uint8_t {
  unknown,
  plain,     ///< Not a handle, and not known to be an integer or a float.
  integer,   ///< A scalar or a vector.
  floating,  ///< The same.
  local,
  sampler,  ///< This and all below it are handles.
  buffer,
  pipe,
  image1d,
  image1d_array,
  image1d_buffer,
  image2d,
  image2d_array,
  image3d,
};

/// A kernel's arguments as they were at enqueue, packed in one allocation because a stream may hold thousands of
/// launches. It does not retain the objects that they refer to.
class Arguments {
 public:
  enum class Kind : std::uint8_t {
    value,      ///< Bytes for clSetKernelArg, which may be a handle.
    object,     ///< Such bytes that equal the handle of one of the program's objects.
    memory,     ///< Known for certain to be a cl_mem.
    sampler,    ///< Known for certain to be a cl_sampler.
    size_only,  ///< A size_t, to be set with a null value: local memory, or a null buffer.
    svm,        ///< A pointer for clSetKernelArgSVMPointer.
    exec_info,  ///< For clSetKernelExecInfo; the index is the parameter's name.
  };

  struct Entry {
    Kind kind;
    cl_uint index;
    std::string_view bytes;
    ArgumentType type = ArgumentType::unknown;

    /// Returns the driver's status.
    cl_int set_on(cl_kernel kernel) const;
  };

  void add(const Entry& entry);
  void shrink_to_fit() { packed_.shrink_to_fit(); }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::string_view rest = packed_; !rest.empty();) {
      Header header{};
      std::memcpy(&header, rest.data(), sizeof header);
      visit(Entry{header.kind, header.index, rest.substr(sizeof header, header.size), header.type});
      rest.remove_prefix(sizeof header + header.size);
    }
  }

  /// Throws Error.
  void set_on(cl_kernel kernel) const;

 private:
  struct Header {
    Kind kind;
    ArgumentType type;
    std::uint16_t index;
    std::uint32_t size;
  };

  std::string packed_;
};

/// Reads a handle, a pointer or a size back from an argument's bytes.
template <class T>
T from_bytes(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace clslice
