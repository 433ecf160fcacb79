// Does to its descriptors what a daemon may, once it has a queue. Each argument is a step, taken in order.
#include <CL/cl.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

constexpr int first_number = 3;
constexpr int end_number = 100;
constexpr std::string_view own_text = "mine\n";

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  std::fflush(stdout);
  _exit(3);
}

void close_all() {
  for (int number = first_number; number < end_number; ++number) close(number);
}

/// Whichever numbers clslice had, they now all refer to a file of this program's.
void reuse_all() {
  close_all();
  const int file = open("own", O_RDWR | O_CREAT | O_TRUNC, S_IRWXU);
  require(write(file, own_text.data(), own_text.size()) == static_cast<ssize_t>(own_text.size()), "write");
  lseek(file, 1, SEEK_SET);
  for (int number = first_number; number < end_number; ++number) dup2(file, number);
}

void check_reused() {
  for (int number = first_number; number < end_number; ++number) {
    struct stat file {};
    require(fstat(number, &file) == 0, "the descriptor is open");
    require(file.st_size == static_cast<off_t>(own_text.size()), "the file has its size");
    require(lseek(number, 0, SEEK_CUR) == 1, "the file has its offset");
  }
  std::puts("untouched");
}

void wait_until_told() {
  close(creat("waiting", S_IRWXU));
  while (unlink("go") != 0) usleep(10'000);
}

}  // namespace

int main(int argc, char** argv) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = R"(
    kernel void first(global uint* out) { out[get_global_id(0)] = 1; }
    kernel void second(global uint* out) { out[get_global_id(0)] = 2; })";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  require(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS, "build");
  const std::size_t items = 64;
  const std::size_t group_size = 4;
  cl_mem buffer = clCreateBuffer(context, 0, items * sizeof(cl_uint), nullptr, nullptr);

  for (int index = 1; index < argc; ++index) {
    const std::string_view step = argv[index];
    if (step == "first" || step == "second") {
      cl_kernel kernel = clCreateKernel(program, argv[index], nullptr);
      clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group_size, 0, nullptr, nullptr);
      require(clFinish(queue) == CL_SUCCESS, "launch");
      clReleaseKernel(kernel);
    }
    if (step == "close") close_all();
    if (step == "reuse") reuse_all();
    if (step == "check") check_reused();
    if (step == "wait") wait_until_told();
  }
}
