// An OpenCL program that launches nothing. It makes three transfers of 4 MiB, and one of a word.
#include <CL/opencl.hpp>
#include <cstdio>
#include <vector>

int main() {
  constexpr std::size_t side = 1024;
  constexpr std::size_t bytes = side * side * sizeof(cl_uint);
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const cl::CommandQueue queue(context);
  std::vector<cl_uint> sevens(side * side, 7);
  const cl::Image2D image(context, CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_UNSIGNED_INT8}, side, side, 0, sevens.data());
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, bytes);
  std::vector<cl_uint> result(side * side);

  queue.enqueueFillBuffer(buffer, 1U, 0, bytes);
  queue.enqueueCopyImageToBuffer(image, buffer, {0, 0, 0}, {side, side, 1}, 0);
  queue.enqueueReadBufferRect(buffer, CL_TRUE, {0, 0, 0}, {0, 0, 0}, {bytes / side, side, 1}, 0, 0, 0, 0,
                              result.data());
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof(cl_uint), result.data());
  std::puts(result == sevens ? "correct" : "wrong");
}
