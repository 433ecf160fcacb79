#include "driver/programs.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"

namespace clslice {

ProgramHandle program_from_source(cl_context context, std::string_view source) {
  // A length of zero would mean "up to the terminator".
  const char* text = source.empty() ? "" : source.data();
  const std::size_t length = source.size();
  return ProgramHandle::create("creating a program", driver().clCreateProgramWithSource, context, 1U, &text, &length);
}

ProgramHandle program_from_binary(cl_context context, cl_device_id device, std::string_view binary,
                                  const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t length = binary.size();
  ProgramHandle program = ProgramHandle::create("loading a binary", driver().clCreateProgramWithBinary, context, 1U,
                                                &device, &length, &bytes, nullptr);
  check_build(driver().clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr), program.get(),
              device);
  return program;
}

std::string platform_name_of(cl_program program) {
  const auto devices = query_list<cl_device_id>(driver().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  auto* const platform = query<cl_platform_id>(driver().clGetDeviceInfo, devices.at(0), CL_DEVICE_PLATFORM);
  return query_text(driver().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

std::string binary_of(cl_program program, cl_device_id device) {
  const auto get = driver().clGetProgramInfo;
  const auto devices = query_list<cl_device_id>(get, program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(get, program, CL_PROGRAM_BINARY_SIZES);

  // Every device gets a buffer: older drivers write through a null entry instead of skipping it.
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> buffers;
  for (std::size_t i = 0; i < sizes.size(); ++i) buffers.push_back(binaries[i].assign(sizes[i], '\0').data());
  check(get(program, CL_PROGRAM_BINARIES, buffers.size() * sizeof(char*), buffers.data(), nullptr), "reading a binary");
  for (std::size_t i = 0; i < std::min(devices.size(), binaries.size()); ++i) {
    if (devices[i] == device) return std::move(binaries[i]);
  }
  return {};
}

void check_build(cl_int status, cl_program program, cl_device_id device) {
  if (status == CL_SUCCESS) return;
  const std::string log =
      program == nullptr ? "" : query_text(driver().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  throw bad_input(status, "the program does not build ({}); correct its source or options:\n{}", status_name(status),
                  trim(log));
}

KernelHandle make_kernel(cl_program program, const std::string& name) {
  return KernelHandle::create("creating a kernel", driver().clCreateKernel, program, name.c_str());
}

std::set<std::string> kernel_names_of(cl_program program) {
  cl_uint count = 0;
  check(driver().clCreateKernelsInProgram(program, 0, nullptr, &count), "counting kernels");
  std::vector<cl_kernel> created(count);
  std::vector<KernelHandle> kernels(count);
  check(driver().clCreateKernelsInProgram(program, count, created.data(), nullptr), "creating kernels");
  std::transform(created.begin(), created.end(), kernels.begin(), KernelHandle::adopt);
  std::set<std::string> names;
  for (cl_kernel kernel : created) names.insert(query_text(driver().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
  return names;
}

}  // namespace clslice
