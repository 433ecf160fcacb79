/* Succeeds if a launch is sliced, by one changed line, and gives the right result. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clslice/clslice.h>
#include <stdio.h>

int main(void) {
  const char* source = "kernel void number(global uint* out) { out[get_global_id(0)] = get_group_id(0); }";
  const size_t global = 64, local = 2;
  cl_uint out[64];
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  cl_event event = NULL;
  clslice_statistics statistics;

  clslice_set_option("max_groups", "4");
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "number", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);

  if (clslice_enqueue_nd_range_kernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, &event) != CL_SUCCESS) {
    puts(clslice_last_error());
    return 1;
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL);
  for (cl_uint i = 0; i < global; ++i) {
    if (out[i] != i / 2) return 1;
  }
  return clslice_get_statistics(event, &statistics, sizeof statistics) != CLSLICE_SUCCESS || statistics.slices < 8;
}
