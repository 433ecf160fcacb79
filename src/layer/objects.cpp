// The program's memory objects and samplers.

#include "layer/objects.hpp"

#include "command/pins.hpp"
#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

struct LiveObject {
  explicit LiveObject(cl_mem memory) : type(type_of_memory(memory)) {}
  explicit LiveObject(cl_sampler /*sampler*/) : type(ArgumentType::sampler) {}

  const ArgumentType type;
};

using LiveObjects = Registry<void*, LiveObject>;

template <auto Create, class Raw, class... Parameters>
Raw create_object(Parameters... parameters) {
  Raw object = (driver().*Create)(parameters...);
  if (object != nullptr) quietly([&] { LiveObjects::get().add(object, std::make_shared<LiveObject>(object)); });
  return object;
}

template <auto Retain, class Raw>
cl_int retain_object(Raw object) {
  LiveObjects::get().retain(object);
  return (driver().*Retain)(object);
}

template <auto Release, class Raw>
cl_int release_object(Raw object) {
  LiveObjects::get().release(object);
  return release_unless_pinned(object, [](void* value) { return (driver().*Release)(static_cast<Raw>(value)); });
}

template <class Raw, auto... Create>
void hook_creations(DriverTable& table) {
  (hook(table.*Create, create_object<Create, Raw>), ...);
}

}  // namespace

std::optional<ArgumentType> type_of_live_object(std::string_view bytes) {
  const auto object = bytes.size() == sizeof(void*) ? LiveObjects::get().find(from_bytes<void*>(bytes)) : nullptr;
  return object ? std::optional(object->type) : std::nullopt;
}

void hook_objects(DriverTable& table) {
  using T = DriverTable;
  hook_creations<cl_mem, &T::clCreateBuffer, &T::clCreateBufferWithProperties, &T::clCreateSubBuffer, &T::clCreateImage,
                 &T::clCreateImageWithProperties, &T::clCreateImage2D, &T::clCreateImage3D, &T::clCreatePipe,
                 &T::clCreateFromGLBuffer, &T::clCreateFromGLTexture, &T::clCreateFromGLTexture2D,
                 &T::clCreateFromGLTexture3D, &T::clCreateFromGLRenderbuffer, &T::clCreateFromEGLImageKHR>(table);
  hook_creations<cl_sampler, &T::clCreateSampler, &T::clCreateSamplerWithProperties>(table);
  hook(table.clRetainMemObject, retain_object<&T::clRetainMemObject>);
  hook(table.clRetainSampler, retain_object<&T::clRetainSampler>);
  hook(table.clReleaseMemObject, release_object<&T::clReleaseMemObject>);
  hook(table.clReleaseSampler, release_object<&T::clReleaseSampler>);
}

}  // namespace clslice::layer
