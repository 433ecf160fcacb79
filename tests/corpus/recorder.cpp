// An OpenCL layer that writes each build to the file named by RECORDED_BUILDS, as a line of JSON, and then fails it.
// That shows what a program would have built, without the time that building takes.

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "layer/below/layer_kit.hpp"

namespace {

cl_int record_build(cl_program program, cl_uint /*device_count*/, const cl_device_id* /*devices*/, const char* options,
                    void (* /*notify*/)(cl_program, void*), void* /*data*/) {
  std::size_t size = 0;
  next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  const nlohmann::json build{{"source", source.c_str()},
                             {"options", options != nullptr ? options : ""},
                             {"folder", std::filesystem::current_path()}};
  std::ofstream(std::getenv("RECORDED_BUILDS"), std::ios::app)
      << build.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  return CL_BUILD_PROGRAM_FAILURE;
}

cl_int record_compilation(cl_program program, cl_uint device_count, const cl_device_id* devices, const char* options,
                          cl_uint /*header_count*/, const cl_program* /*headers*/, const char** /*header_names*/,
                          void (*notify)(cl_program, void*), void* data) {
  record_build(program, device_count, devices, options, notify, data);
  return CL_COMPILE_PROGRAM_FAILURE;
}

/// darktable uses no CPU, and hashcat gives a GPU the kernels that use local memory.
cl_int describe_as_gpu(cl_device_id device, cl_device_info query, size_t capacity, void* value, size_t* size) {
  const cl_int status = next.clGetDeviceInfo(device, query, capacity, value, size);
  if (status == CL_SUCCESS && query == CL_DEVICE_TYPE && value != nullptr) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  }
  return status;
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
  ours.clBuildProgram = record_build;
  ours.clCompileProgram = record_compilation;
  ours.clGetDeviceInfo = describe_as_gpu;
}
