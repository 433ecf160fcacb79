// Runs the CLBlast routines that its arguments name, on fixed numbers, and writes the bytes of the results to stdout.
#include <clblast_c.h>

#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

namespace {

// Large enough for CLBlast's tiled kernels, and not a multiple of any tile.
constexpr std::size_t order = 1025;
constexpr std::size_t elements = order * order;

/// A matrix whose diagonal dominates, so that it can be solved for.
cl_mem random_matrix(cl_context context, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<float> values(elements);
  for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
  for (std::size_t row = 0; row < order; ++row) values[row * order + row] += order;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, elements * sizeof(float), values.data(), nullptr);
}

CLBlastStatusCode run(std::string_view routine, cl_mem a, cl_mem b, cl_mem out, cl_command_queue* queue) {
  constexpr auto rows = CLBlastLayoutRowMajor;
  constexpr auto plain = CLBlastTransposeNo;
  // A small product takes other kernels than a large one. So does a solve, which is made of small products.
  const std::size_t n = routine == "small_gemm" || routine == "trsm" ? 301 : order;
  if (routine == "axpy") return CLBlastSaxpy(elements, 0.3F, a, 0, 1, out, 0, 1, queue, nullptr);
  if (routine == "dot") return CLBlastSdot(elements, out, 0, a, 0, 1, b, 0, 1, queue, nullptr);
  if (routine == "gemv")
    return CLBlastSgemv(rows, plain, n, n, 0.3F, a, 0, n, b, 0, 1, 0.7F, out, 0, 1, queue, nullptr);
  if (routine == "gemm" || routine == "small_gemm") {
    return CLBlastSgemm(rows, plain, plain, n, n, n, 0.3F, a, 0, n, b, 0, n, 0.7F, out, 0, n, queue, nullptr);
  }
  if (routine == "trsm") {
    return CLBlastStrsm(rows, CLBlastSideLeft, CLBlastTriangleLower, plain, CLBlastDiagonalNonUnit, n, n, 0.3F, a, 0,
                        order, out, 0, n, queue, nullptr);
  }
  return CLBlastNotImplemented;
}

}  // namespace

int main(int argc, char** argv) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  std::vector<float> result(elements);
  for (int index = 1; index < argc; ++index) {
    cl_mem out = random_matrix(context, 3);
    int status = run(argv[index], random_matrix(context, 1), random_matrix(context, 2), out, &queue);
    if (status == CL_SUCCESS) {
      status =
          clEnqueueReadBuffer(queue, out, CL_TRUE, 0, elements * sizeof(float), result.data(), 0, nullptr, nullptr);
    }
    if (status != CL_SUCCESS) {
      std::fprintf(stderr, "%s failed with %d\n", argv[index], status);
      return 1;
    }
    std::fwrite(result.data(), sizeof(float), elements, stdout);
  }
}
