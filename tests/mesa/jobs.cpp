// Usage: SUBMIT_IOCTL=NUMBER mesa_jobs library PROFILE | SUBMIT_IOCTL=NUMBER mesa_jobs layer
// Counts the jobs that Mesa gives to the kernel's driver while clslice slices launches. No kernel runs there.
//
// "library" uses clslice's engine directly. The self-tests cannot pass where kernels do not run, so it vouches for the
// driver, and that verdict stays in the cache. "layer" is then an ordinary program, for OPENCL_LAYERS to slice.

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/ioctl.h>

#include <atomic>
#include <cstdarg>
#include <cstring>

#include "api/submitter.hpp"
#include "driver/programs.hpp"

namespace {

using namespace clslice;

std::atomic<std::size_t> jobs{0};

constexpr std::size_t group_size = 16;
constexpr std::size_t items = group_size * 96;

constexpr const char* source = R"(
  kernel void by_global_id(global uint* out) { out[get_global_id(0)] = 1; }
  kernel void by_group_id(global uint* out) { out[get_global_id(0)] = get_group_id(0); })";

bool submits_job(unsigned long request) {
  static const unsigned long number = std::stoul(std::getenv("SUBMIT_IOCTL"), nullptr, 16);
  return _IOC_TYPE(request) == 'd' && _IOC_NR(request) == number;
}

/// Mesa's stand-in accepts SYNCOBJ_HANDLE_TO_FD and gives no descriptor, which leaves Panfrost with a null fence.
void complete_fence_export(unsigned long request, void* argument) {
  struct SyncobjHandle {
    std::uint32_t handle, flags;
    std::int32_t file;
  };
  if (_IOC_TYPE(request) != 'd' || _IOC_NR(request) != 0xC1) return;
  static_cast<SyncobjHandle*>(argument)->file = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

struct Session {
  cl_device_id device = all_devices().at(0);
  ContextHandle context = ContextHandle::create("a context", clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  QueueHandle queue =
      QueueHandle::create("a queue", clCreateCommandQueue, context.get(), device, cl_command_queue_properties{0});
  MemoryHandle buffer = MemoryHandle::create("a buffer", clCreateBuffer, context.get(), cl_mem_flags{CL_MEM_READ_WRITE},
                                             items * sizeof(cl_uint), nullptr);
  ProgramHandle program = program_from_source(context.get(), source);

  Session() { check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "building"); }
};

/// Each launch is made twice, and the second is counted, since the first also has the self-tests' jobs.
bool through_library(const Session& session, const std::string& wanted_profile) {
  const std::string profile = choose_profile(describe_device(session.device)).name;
  fmt::print("{} gets the profile {}\n", describe_device(session.device).name, profile);
  bool is_right = profile == wanted_profile;

  Runtime::Environment environment;
  environment.self_test = [](cl_context, cl_device_id, Route) { return true; };
  Runtime runtime({}, environment);
  Submitter submitter(runtime);
  for (const char* name : {"by_global_id", "by_group_id"}) {
    const KernelHandle kernel = make_kernel(session.program.get(), name);
    std::size_t slices = 0;
    for (int time = 0; time < 2; ++time) {
      jobs = 0;
      const auto job = submitter.submit(session.queue.get(), kernel.get(), {}, {items}, {group_size},
                                        {session.buffer.get()}, {}, {});
      job->wait_until(std::nullopt);
      if (const auto error = job->error()) throw Error(*error);
      slices = job->statistics().slices;
    }
    fmt::print("library, {}: {} slices, {} jobs\n", name, slices, jobs.load());
    is_right = is_right && slices > 1 && jobs >= slices;
  }
  runtime.close();
  return is_right;
}

/// The event and the copy behind each launch make the layer put a gate in the queue.
void through_layer(const Session& session) {
  const KernelHandle kernel = make_kernel(session.program.get(), "by_group_id");
  cl_mem buffer = session.buffer.get();
  check(clSetKernelArg(kernel.get(), 0, sizeof buffer, &buffer), "setting an argument");
  std::vector<cl_uint> out(items);
  for (int time = 0; time < 4; ++time) {
    EventHandle event;
    check(clEnqueueNDRangeKernel(session.queue.get(), kernel.get(), 1, nullptr, &items, &group_size, 0, nullptr,
                                 event.out()),
          "launching");
    check(clEnqueueReadBuffer(session.queue.get(), buffer, time % 2, 0, items * sizeof(cl_uint), out.data(), 0, nullptr,
                              nullptr),
          "reading");
  }
  check(clFinish(session.queue.get()), "finishing");
  fmt::print("{}\n", jobs.load());
}

}  // namespace

// It comes before the ioctl of Mesa's stand-in for the kernel's driver.
extern "C" __attribute__((visibility("default"))) int ioctl(int file, unsigned long request, ...) {
  static const auto next = reinterpret_cast<int (*)(int, unsigned long, ...)>(dlsym(RTLD_NEXT, "ioctl"));
  std::va_list rest;
  va_start(rest, request);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  if (submits_job(request)) ++jobs;
  complete_fence_export(request, argument);
  return next(file, request, argument);
}

int main(int argc, char** argv) try {
  const Session session;
  if (argc == 3 && std::strcmp(argv[1], "library") == 0) return through_library(session, argv[2]) ? 0 : 1;
  through_layer(session);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
