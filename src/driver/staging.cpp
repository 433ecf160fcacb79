#include "driver/staging.hpp"

#include "driver/query.hpp"

namespace clslice {
namespace {

cl_context context_of(cl_command_queue queue) {
  return query<cl_context>(driver().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

}  // namespace

MemoryHandle make_buffer(cl_context context, std::size_t bytes, const void* contents) {
  const cl_mem_flags flags = contents != nullptr ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
  return MemoryHandle::create("creating a buffer", driver().clCreateBuffer, context, flags, bytes,
                              const_cast<void*>(contents));
}

Staging::Staging(QueueHandle queue, std::size_t bytes)
    : queue_(std::move(queue)),
      memory_(MemoryHandle::create("creating a buffer", driver().clCreateBuffer, context_of(queue_.get()),
                                   cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, bytes, nullptr)) {
  cl_int status = CL_SUCCESS;
  data_ = static_cast<std::byte*>(driver().clEnqueueMapBuffer(queue_.get(), memory_.get(), CL_FALSE,
                                                              CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                                              mapping_.out(), &status));
  check(status, "mapping a buffer");
  check(driver().clFlush(queue_.get()), "flushing a map");
}

Staging::~Staging() {
  driver().clEnqueueUnmapMemObject(queue_.get(), memory_.get(), data_, 0, nullptr, nullptr);
  driver().clFlush(queue_.get());
}

EventHandle Staging::read(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes) const {
  EventHandle event;
  check(driver().clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, data_ + offset, 0, nullptr, event.out()),
        "enqueueing a read");
  check(driver().clFlush(queue), "flushing a read");
  return event;
}

void Staging::write(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes) const {
  check(driver().clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, data_ + offset, 0, nullptr, nullptr),
        "enqueueing a write");
}

}  // namespace clslice
