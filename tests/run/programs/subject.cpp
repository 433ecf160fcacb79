// An OpenCL program that knows nothing of clslice. Each argument is a step, and they are taken in order.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

namespace {

constexpr std::size_t group_size = 4;
constexpr std::size_t items = 64;

const char* source = R"(
  kernel void ids(global uint* out) { out[get_global_id(0)] = get_group_id(0) * 1000 + get_num_groups(0); }
  kernel void task(global uint* out) { out[0] = 16; }
  kernel void poll(volatile global uint* out) { while (out[0] == 16) {} }
  kernel void spin(volatile global uint* out) { while (get_group_id(0) == 5 && out[0] == 0) {} })";

void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  std::printf("%s: %d\n", call, status);
  std::exit(3);
}

class Session {
 public:
  Session() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context, device, 0, nullptr);
    buffer_ = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof out_, out_.data(), nullptr);
    if (const char* other = std::getenv("SUBJECT_SOURCE")) source = other;
    if (const char* name = std::getenv("SUBJECT_BINARY")) {
      build_through_file(context, device, name);
      return;
    }
    program_ = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  }

  void launch(const char* name, int times = 1) {
    cl_kernel kernel = clCreateKernel(program_, name, nullptr);
    check(clSetKernelArg(kernel, 0, sizeof buffer_, &buffer_), "clSetKernelArg");
    for (int time = 0; time < times; ++time) {
      check(std::string_view(name) == "task" || std::string_view(name) == "poll"
                ? clEnqueueTask(queue_, kernel, 0, nullptr, nullptr)
                : clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, &group_size, 0, nullptr, nullptr),
            name);
      check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, sizeof out_, out_.data(), 0, nullptr, nullptr), "read");
    }
    clReleaseKernel(kernel);
  }

  /// All by which a program could tell that it is under clslice.
  void print_what_it_sees() {
    cl_device_id device = nullptr;
    cl_command_queue_properties flags = 0;
    clGetCommandQueueInfo(queue_, CL_QUEUE_DEVICE, sizeof device, &device, nullptr);
    clGetCommandQueueInfo(queue_, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr);
    for (const cl_device_info which : {CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS}) {
      std::array<char, 8192> text{};
      clGetDeviceInfo(device, which, text.size(), text.data(), nullptr);
      std::puts(text.data());
    }
    cl_kernel kernel = clCreateKernel(program_, "ids", nullptr);
    cl_event event = nullptr;
    cl_ulong end = 0;
    clSetKernelArg(kernel, 0, sizeof buffer_, &buffer_);
    check(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, nullptr, 0, nullptr, &event), "ids");
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, sizeof out_, out_.data(), 0, nullptr, nullptr), "read");
    std::printf("flags %d, groups %u, profiling %d, error %d\n", static_cast<int>(flags), out_[0],
                clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr),
                clEnqueueNDRangeKernel(queue_, kernel, 0, nullptr, &items, nullptr, 0, nullptr, nullptr));
    clReleaseEvent(event);
    clReleaseKernel(kernel);
  }

  bool has_right_ids() const {
    for (std::size_t item = 0; item < items; ++item) {
      if (out_[item] != item / group_size * 1000 + items / group_size) return false;
    }
    return true;
  }

 private:
  /// In the file's name, a final '-' is followed by the driver's version.
  void build_through_file(cl_context context, cl_device_id device, std::string name) {
    std::array<char, 256> version{};
    check(clGetDeviceInfo(device, CL_DRIVER_VERSION, version.size(), version.data(), nullptr), "clGetDeviceInfo");
    if (name.back() == '-') name += version.data();
    std::ifstream file(name, std::ios::binary);
    std::string binary(std::istreambuf_iterator<char>(file), {});
    std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    std::puts(size == 0 ? "from source" : "from binary");
    program_ = size == 0 ? clCreateProgramWithSource(context, 1, &source, nullptr, nullptr)
                         : clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
    check(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
    if (size != 0) return;
    check(clGetProgramInfo(program_, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "clGetProgramInfo");
    char* place = binary.assign(size, '\0').data();
    check(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr), "clGetProgramInfo");
    std::ofstream(name, std::ios::binary) << binary;
  }

  std::array<cl_uint, items> out_{};
  cl_command_queue queue_ = nullptr;
  cl_mem buffer_ = nullptr;
  cl_program program_ = nullptr;
};

Session& session() {
  static Session one;
  return one;
}

void try_newer_functions() {
  using Create = cl_mem (*)(cl_context, const cl_ulong*, cl_mem_flags, std::size_t, void*, cl_int*);
  const auto create = reinterpret_cast<Create>(dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties"));
  cl_int status = CL_SUCCESS;
  const bool is_null = create(nullptr, nullptr, 0, 1, nullptr, &status) == nullptr;
  std::printf("create: %d %d; retain: %d\n", is_null, status, clRetainDevice(nullptr));
}

// As Arm's Compute Library finds them.
void try_vendor_functions() {
  void* const library = dlopen("libOpenCL.so", RTLD_LAZY | RTLD_LOCAL);
  using Import = void* (*)(cl_context, cl_mem_flags, const void*, void*, std::size_t, cl_int*);
  using MadeUp = cl_int (*)(cl_int, cl_ulong, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int, cl_int);
  const auto import = reinterpret_cast<Import>(dlsym(library, "clImportMemoryARM"));
  const auto made_up = reinterpret_cast<MadeUp>(dlsym(library, "clEnqueueMadeUpWorkACME"));
  if (import == nullptr || made_up == nullptr) return void(std::puts("missing"));
  const auto look_up = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  cl_int status = 0;
  const bool is_same = import(nullptr, cl_mem_flags{40} << 32U, nullptr, &status, 2, &status) == &status;
  std::printf("%d %d %d %d %d\n", is_same, status, made_up(1, cl_ulong{2} << 32U, 3, 4, 5, 6, 7, 8, 9, 50),
              dlsym(library, "clSVMAllocARM") != nullptr, look_up("clFinish") != nullptr);
}

void compare_names() {
  const auto is_linked = [](const char* name) {
    return dlsym(dlopen(name, RTLD_NOW), "clFinish") == dlsym(RTLD_DEFAULT, "clFinish");
  };
  std::puts(is_linked("libOpenCL.so") && is_linked("libOpenCL.so.1") ? "one library" : "two libraries");
}

void take_step(std::string_view step) {
  cl_uint count = 0;
  if (step == "ids") {
    session().launch("ids");
    std::puts(session().has_right_ids() ? "correct" : "wrong");
  }
  if (step == "sees") session().print_what_it_sees();
  if (step == "task") session().launch("task");
  if (step == "tasks") session().launch("task", 100);
  if (step == "spin") session().launch("spin");
  if (step == "polls") session().launch("poll", 100);
  if (step == "forever") session().launch("ids", 1 << 30);
  if (step == "platforms") check(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
  if (step == "plugin") reinterpret_cast<void (*)()>(dlsym(dlopen("libbound_plugin.so", RTLD_NOW), "use_driver"))();
  if (step == "finish") clFinish(nullptr);
  if (step == "newer") try_newer_functions();
  if (step == "vendor") try_vendor_functions();
  if (step == "dlopen") compare_names();
  if (step == "stubborn") std::signal(SIGTERM, SIG_IGN), std::signal(SIGINT, SIG_IGN);
  if (step == "child") check(std::system("subject ids"), "system");
  if (step == "fork") fork() == 0 ? std::exit(0) : void(wait(nullptr));
  if (step == "chdir") check(chdir("/"), "chdir");
  if (step == "die") raise(SIGKILL);
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (int index = 1; index < argc; ++index) take_step(argv[index]);
}
