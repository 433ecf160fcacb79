#include "verify/memory_copies.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "driver/query.hpp"
#include "driver/staging.hpp"

namespace clslice {
namespace {

template <class T>
T ask_memory(cl_mem memory, cl_mem_info which) {
  return query<T>(driver().clGetMemObjectInfo, memory, which);
}

}  // namespace

MemoryCopies::MemoryCopies(cl_context context, const Arguments& originals,
                           const std::vector<unsigned>& memory_arguments)
    : context_(context) {
  using Kind = Arguments::Kind;
  originals.for_each([&](const Arguments::Entry& argument) {
    if (argument.kind == Kind::svm || argument.kind == Kind::exec_info)
      throw failure(0, "it uses shared virtual memory");
    const bool is_memory = std::count(memory_arguments.begin(), memory_arguments.end(), argument.index) != 0 &&
                           argument.kind != Kind::size_only && argument.bytes.size() == sizeof(cl_mem);
    cl_mem memory = is_memory ? from_bytes<cl_mem>(argument.bytes) : nullptr;
    if (memory == nullptr) return arguments_.add(argument);
    memory = stand_in_for(memory, argument.index);
    arguments_.add({Kind::memory, argument.index, {reinterpret_cast<const char*>(&memory), sizeof(cl_mem)}});
  });
}

cl_mem MemoryCopies::stand_in_for(cl_mem original, unsigned argument) {
  for (const Copy& copy : copies_) {
    if (copy.original == original) return copy.memory.get();
  }
  const auto type = ask_memory<cl_mem_object_type>(original, CL_MEM_TYPE);
  auto* const parent = ask_memory<cl_mem>(original, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto bytes = ask_memory<std::size_t>(original, CL_MEM_SIZE);
  if (parent == nullptr && (ask_memory<cl_mem_flags>(original, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0) return original;
  if (type == CL_MEM_OBJECT_BUFFER && parent == nullptr)
    return copies_.emplace_back(Copy{argument, original, make_buffer(context_, bytes), false, {bytes, 1, 1}, 1})
        .memory.get();
  if (type == CL_MEM_OBJECT_BUFFER) {
    const cl_buffer_region region{ask_memory<std::size_t>(original, CL_MEM_OFFSET), bytes};
    return sub_buffers_
        .emplace_back(MemoryHandle::create("creating a sub-buffer", driver().clCreateSubBuffer,
                                           stand_in_for(parent, argument), cl_mem_flags{0},
                                           cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region))
        .get();
  }
  if (parent != nullptr || (type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE3D))
    throw failure(0, "argument {} is neither a buffer nor a plain image of two or three dimensions", argument);
  return copies_.emplace_back(copy_of_image(original, argument)).memory.get();
}

MemoryCopies::Copy MemoryCopies::copy_of_image(cl_mem original, unsigned argument) const {
  const auto size = [&](cl_image_info which) { return query<std::size_t>(driver().clGetImageInfo, original, which); };
  const auto format = query<cl_image_format>(driver().clGetImageInfo, original, CL_IMAGE_FORMAT);
  const std::size_t width = size(CL_IMAGE_WIDTH);
  const std::size_t height = size(CL_IMAGE_HEIGHT);
  const std::size_t depth = std::max<std::size_t>(size(CL_IMAGE_DEPTH), 1);
  const cl_mem_flags access =
      ask_memory<cl_mem_flags>(original, CL_MEM_FLAGS) & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY);
  const std::size_t packed = 0;
  MemoryHandle image = ask_memory<cl_mem_object_type>(original, CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE2D
                           ? MemoryHandle::create("creating an image", driver().clCreateImage2D, context_, access,
                                                  &format, width, height, packed, nullptr)
                           : MemoryHandle::create("creating an image", driver().clCreateImage3D, context_, access,
                                                  &format, width, height, depth, packed, packed, nullptr);
  return {argument, original, std::move(image), true, {width, height, depth}, size(CL_IMAGE_ELEMENT_SIZE)};
}

EventHandle MemoryCopies::fill_from_originals(cl_command_queue queue) const {
  EventHandle event;
  for (const Copy& copy : copies_) {
    const cl_command_type type = copy.is_image ? CL_COMMAND_COPY_IMAGE : CL_COMMAND_COPY_BUFFER;
    event = {};
    check(Transfer{type, {copy.original}, {copy.memory.get()}, copy.region}.enqueue(queue, event),
          "copying an argument");
  }
  check(driver().clFlush(queue), "flushing a copy");
  return event;
}

EventHandle MemoryCopies::read(cl_command_queue queue, Contents& contents) const {
  EventHandle event;
  contents.clear();
  for (const Copy& copy : copies_) {
    const cl_command_type type = copy.is_image ? CL_COMMAND_READ_IMAGE : CL_COMMAND_READ_BUFFER;
    Transfer transfer{type, {copy.memory.get()}, {}, copy.region, nullptr, 0, copy.pixel_bytes};
    transfer.to.host = contents.emplace_back(static_cast<std::size_t>(transfer.bytes())).data();
    event = {};
    check(transfer.enqueue(queue, event), "reading a copy");
  }
  check(driver().clFlush(queue), "flushing a read");
  return event;
}

std::optional<MemoryCopies::Place> MemoryCopies::first_difference(const Contents& one, const Contents& other) const {
  for (std::size_t index = 0; index < copies_.size(); ++index) {
    if (one[index] == other[index]) continue;
    const auto place = std::mismatch(one[index].begin(), one[index].end(), other[index].begin()).first;
    return Place{copies_[index].argument, static_cast<std::size_t>(place - one[index].begin())};
  }
  return std::nullopt;
}

}  // namespace clslice
