// Succeeds if a launch is sliced and gives the right result.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <clslice/clslice.hpp>

int main() {
  cl_device_id device = clslice::find_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = R"(
    kernel void number(global uint* out) { out[get_global_id(0)] = get_group_id(0); })";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clslice::build(program, "-I " KERNEL_HEADERS);
  cl_kernel kernel = clCreateKernel(program, "number", nullptr);
  std::array<cl_uint, 64> out{};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, nullptr, nullptr);

  clslice::Options options;
  options.max_groups = 4;
  clslice::Dispatcher dispatcher(options);
  const clslice::Job job = dispatcher.submit(queue, kernel, {}, out.size(), 2, {buffer});
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out.data(), 0, nullptr, nullptr);
  for (cl_uint i = 0; i < out.size(); ++i) {
    if (out[i] != i / 2) return 1;
  }
  return job.statistics().slices >= 8 ? 0 : 1;
}
