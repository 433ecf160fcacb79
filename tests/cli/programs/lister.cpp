// Asks about the first device, and prints its driver's version and the number of threads that this process then has.
// With an argument it also builds a kernel, as clinfo does, and with two it makes a queue.
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <filesystem>

int main(int argc, char** /*argv*/) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  std::array<char, 8192> text{};
  clGetPlatformIDs(1, &platform, nullptr);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 1;
  for (const cl_device_info query : {CL_DEVICE_NAME, CL_DEVICE_EXTENSIONS, CL_DRIVER_VERSION}) {
    clGetDeviceInfo(device, query, text.size(), text.data(), nullptr);
  }
  if (argc > 1) {
    const char* source = "kernel void one(global int* out) { *out = 1; }";
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    if (argc > 2) clCreateCommandQueue(context, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) return 1;
    clCreateKernel(program, "one", nullptr);
  }
  const std::filesystem::directory_iterator threads("/proc/self/task");
  std::printf("%s\n%td threads\n", text.data(), std::distance(begin(threads), end(threads)));
}
