#include "program/parameters.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

struct NumberType {
  std::string_view name;
  ArgumentType type;
  unsigned bytes;
};

constexpr std::array<NumberType, 7> number_types{{{"char", ArgumentType::integer, 1},
                                                  {"short", ArgumentType::integer, 2},
                                                  {"int", ArgumentType::integer, 4},
                                                  {"long", ArgumentType::integer, 8},
                                                  {"half", ArgumentType::floating, 2},
                                                  {"float", ArgumentType::floating, 4},
                                                  {"double", ArgumentType::floating, 8}}};

struct ObjectType {
  ArgumentType type;
  cl_mem_object_type code;
  std::string_view spelling;
  std::string_view phrase;
};

constexpr std::array<ObjectType, 9> object_types{
    {{ArgumentType::sampler, 0, "sampler_t", "a sampler"},
     {ArgumentType::buffer, CL_MEM_OBJECT_BUFFER, "global*", "a buffer"},
     {ArgumentType::pipe, CL_MEM_OBJECT_PIPE, "pipe", "a pipe"},
     {ArgumentType::image1d, CL_MEM_OBJECT_IMAGE1D, "image1d_t", "a 1D image"},
     {ArgumentType::image1d_array, CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", "an array of 1D images"},
     {ArgumentType::image1d_buffer, CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", "a 1D image of a buffer"},
     {ArgumentType::image2d, CL_MEM_OBJECT_IMAGE2D, "image2d_t", "a 2D image"},
     {ArgumentType::image2d_array, CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", "an array of 2D images"},
     {ArgumentType::image3d, CL_MEM_OBJECT_IMAGE3D, "image3d_t", "a 3D image"}}};

bool is_object_type(ArgumentType type) { return type >= ArgumentType::sampler; }

std::string_view phrase_for(ArgumentType type) {
  for (const ObjectType& object : object_types) {
    if (object.type == type) return object.phrase;
  }
  return type == ArgumentType::integer    ? "an integer"
         : type == ArgumentType::floating ? "a floating-point number"
         : type == ArgumentType::local    ? "local memory"
                                          : "a plain value";
}

Error argument_error(int code, const Parameter& parameter, const Arguments::Entry& argument, std::string_view given) {
  const std::string wanted = parameter.type == ArgumentType::local ? "a size of local memory"
                             : is_object_type(parameter.type)      ? std::string(phrase_for(parameter.type))
                                                                   : "a value of exactly that type";
  return bad_input(code, "argument {} is {}, but the kernel declares {}; pass {}", argument.index, given,
                   parameter.spelling, wanted);
}

/// For bytes that match no handle that we know. They may still be a handle that an extension has made.
bool may_be_pointer(std::string_view bytes) {
  constexpr std::uintptr_t first_page = 4096;
  const auto address = from_bytes<std::uintptr_t>(bytes);
  return address >= first_page && address % alignof(void*) == 0;
}

bool is_null(const Arguments::Entry& argument) {
  if (argument.type == ArgumentType::local || argument.bytes.size() != sizeof(void*)) return false;
  return argument.kind == Arguments::Kind::size_only || from_bytes<void*>(argument.bytes) == nullptr;
}

/// Some drivers run a launch with a null for an image that it does not use, or with an image for other memory.
bool driver_may_tolerate(const Parameter& parameter, const Arguments::Entry& argument) {
  return is_null(argument) || (argument.type >= ArgumentType::image1d && parameter.type >= ArgumentType::buffer);
}

std::optional<Error> object_fault(const Parameter& parameter, const Arguments::Entry& argument) {
  using Kind = Arguments::Kind;
  const bool wants_buffer = parameter.type == ArgumentType::buffer;
  const int code = parameter.type == ArgumentType::sampler ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT;
  const auto fault = [&](int its_code, std::string_view given) {
    return argument_error(its_code, parameter, argument, given);
  };
  if (argument.type == parameter.type || (argument.kind == Kind::svm && wants_buffer)) return std::nullopt;
  if (argument.kind == Kind::svm) return fault(code, "a pointer to shared virtual memory");
  if (argument.bytes.size() != sizeof(void*))
    return fault(CL_INVALID_ARG_SIZE, fmt::format("a value of {} bytes", argument.bytes.size()));
  // C++'s NULL is an integer.
  if (is_null(argument) && argument.type != ArgumentType::floating)
    return wants_buffer ? std::nullopt : std::optional(fault(code, "null"));
  if (argument.type != ArgumentType::unknown)
    return fault(is_object_type(argument.type) ? code : CL_INVALID_ARG_VALUE, phrase_for(argument.type));
  return may_be_pointer(argument.bytes) ? std::nullopt : std::optional(fault(code, "a number"));
}

/// Bytes do not show their type. But those of a small integer make a subnormal float, or if it is negative a NaN with
/// nearly every bit set, and no program computes with either.
template <class Integer>
std::optional<Integer> integer_in_float(std::string_view bytes) {
  constexpr Integer small = Integer{1} << 22;
  const auto value = from_bytes<Integer>(bytes);
  return value != 0 && value > -small && value < 2 * small ? std::optional(value) : std::nullopt;
}

std::optional<Error> value_fault(const Parameter& parameter, const Arguments::Entry& argument) {
  using Kind = Arguments::Kind;
  const auto fault = [&](int code, std::string_view given) { return argument_error(code, parameter, argument, given); };
  const bool is_number = parameter.type != ArgumentType::plain;
  if (argument.type == ArgumentType::sampler && !is_number) return std::nullopt;
  if (is_object_type(argument.type) || argument.type == ArgumentType::local)
    return fault(CL_INVALID_ARG_VALUE, phrase_for(argument.type));
  if (argument.kind == Kind::size_only || argument.kind == Kind::memory) return fault(CL_INVALID_ARG_VALUE, "null");
  if (!is_number) return std::nullopt;

  const std::size_t size = argument.bytes.size();
  if (size != parameter.bytes() && size != std::size_t{parameter.element_bytes} * parameter.elements)
    return fault(CL_INVALID_ARG_SIZE, fmt::format("a value of {} bytes", size));
  // The host's cl_half is an integer.
  if (parameter.type == ArgumentType::floating && parameter.element_bytes == 2) return std::nullopt;
  if (argument.type == ArgumentType::integer || argument.type == ArgumentType::floating) {
    if (argument.type == parameter.type) return std::nullopt;
    return fault(CL_INVALID_ARG_VALUE, phrase_for(argument.type));
  }
  if (argument.type != ArgumentType::unknown || parameter.type != ArgumentType::floating || parameter.elements != 1)
    return std::nullopt;
  const std::optional<std::int64_t> integer =
      size == sizeof(float) ? std::optional<std::int64_t>(integer_in_float<std::int32_t>(argument.bytes))
                            : integer_in_float<std::int64_t>(argument.bytes);
  if (!integer) return std::nullopt;
  return fault(CL_INVALID_ARG_VALUE, fmt::format("the integer {} by its bytes", *integer));
}

std::optional<std::string> query_spelling(cl_kernel kernel, cl_uint index) {
  const auto get = driver().clGetKernelArgInfo;
  const auto space = try_query<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  std::array<char, 256> text{};
  if (!space || get(kernel, index, CL_KERNEL_ARG_TYPE_NAME, text.size() - 1, text.data(), nullptr) != CL_SUCCESS)
    return std::nullopt;
  const std::string name(trim(text.data()));
  if (contains(name, "*")) {
    return (space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local "
            : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                                                      : "global ") +
           name;
  }
  // The name is that of a pipe's packets.
  if ((try_query<cl_bitfield>(get, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER).value_or(0) &
       CL_KERNEL_ARG_TYPE_PIPE) != 0) {
    return "pipe";
  }
  // A typedef may hide a pointer or an image.
  const bool is_hidden = space != CL_KERNEL_ARG_ADDRESS_PRIVATE && Parameter(name).type == ArgumentType::plain;
  return is_hidden ? "" : name;
}

}  // namespace

Parameter::Parameter(std::string its_spelling) : spelling(std::move(its_spelling)) {
  std::string_view name = spelling;
  if (contains(name, "*")) {
    type = starts_with(name, "local ") ? ArgumentType::local : ArgumentType::buffer;
    return;
  }
  // Images of depth or of several samples are the host's 2D images or arrays of them, and a queue is no value.
  if (name.empty() || name == "queue_t" || contains(name, "_depth_t") || contains(name, "_msaa_")) return;
  type = ArgumentType::plain;
  for (const ObjectType& object : object_types) {
    if (name == object.spelling) type = object.type;
  }

  for (const std::string_view sign : {"unsigned ", "signed ", "u"}) {
    if (starts_with(name, sign)) name.remove_prefix(sign.size());
  }
  for (const NumberType& number : number_types) {
    if (number.type == ArgumentType::floating && name != spelling) continue;  // "ufloat" is somebody's typedef.
    for (const unsigned count : {1U, 2U, 3U, 4U, 8U, 16U}) {
      if (!starts_with(name, number.name)) break;
      if (name.substr(number.name.size()) != (count == 1 ? "" : std::to_string(count))) continue;
      type = number.type;
      element_bytes = number.bytes;
      elements = count;
    }
  }
}

Parameters query_parameters(cl_kernel kernel, cl_uint count, const DeviceInfo& device) {
  Parameters parameters;
  for (cl_uint index = 0; index < count && device.version >= 12; ++index) {
    std::optional<std::string> spelling = query_spelling(kernel, index);
    if (!spelling && index == 0) break;
    parameters.emplace_back(std::move(spelling).value_or(""));
  }
  return parameters;
}

Parameters completed(Parameters parameters, const std::vector<std::string>& spellings) {
  parameters.resize(spellings.size(), Parameter());
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    Parameter read(spellings[index]);
    if (parameters[index].spelling.empty() || (parameters[index].is_open() && !read.is_open()))
      parameters[index] = std::move(read);
  }
  return parameters;
}

std::optional<Error> argument_fault(const Parameter& parameter, const Arguments::Entry& argument, Checking checking) {
  if (parameter.type == ArgumentType::unknown) return std::nullopt;
  if (checking == Checking::handles && (!is_object_type(parameter.type) || driver_may_tolerate(parameter, argument)))
    return std::nullopt;
  if (is_object_type(parameter.type)) return object_fault(parameter, argument);
  if (parameter.type != ArgumentType::local) return value_fault(parameter, argument);
  if (argument.kind == Arguments::Kind::size_only) return std::nullopt;
  return argument_error(CL_INVALID_ARG_VALUE, parameter, argument, phrase_for(argument.type));
}

void check_arguments(const Parameters& parameters, const Arguments& arguments, Checking checking) {
  arguments.for_each([&](const Arguments::Entry& argument) {
    if (argument.kind == Arguments::Kind::exec_info || argument.index >= parameters.size()) return;
    if (const auto fault = argument_fault(parameters[argument.index], argument, checking)) throw Error(*fault);
  });
}

ArgumentType type_of_memory(cl_mem memory) {
  const auto code = try_query<cl_mem_object_type>(driver().clGetMemObjectInfo, memory, CL_MEM_TYPE);
  const auto is_it = [&](const ObjectType& object) { return object.code != 0 && object.code == code; };
  const auto* const found = std::find_if(object_types.begin(), object_types.end(), is_it);
  return found != object_types.end() ? found->type : ArgumentType::unknown;
}

}  // namespace clslice
