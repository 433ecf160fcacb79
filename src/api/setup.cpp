#include "clslice/setup.hpp"

#include <algorithm>

#include "api/recent_programs.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "embedded/resumable.hpp"
#include "platform/device_choice.hpp"

namespace clslice {

cl_device_id find_device(const std::string& selector) {
  std::vector<DeviceInfo> devices;
  for (cl_device_id device : all_devices()) devices.push_back(describe_device(device));
  return choose_device(devices, selector).id;
}

void build(Borrowed<cl_program> program, const std::string& options) {
  if (program.get() == nullptr)
    throw bad_input(CL_INVALID_PROGRAM, "the program is empty; create it from source first");
  const std::string source = query_text(driver().clGetProgramInfo, program.get(), CL_PROGRAM_SOURCE);
  const FileSnapshot files({{{source, options, {}}}, std::nullopt}, platform_name_of(program.get()));
  const auto devices = query_list<cl_device_id>(driver().clGetProgramInfo, program.get(), CL_PROGRAM_DEVICES);
  const auto tells_types = [](cl_device_id device) { return describe_device(device).version >= 12; };
  const std::string fingerprint = files.paths.empty() ? "" : std::string(fingerprint_option) + files.fingerprint;
  // Through the loader rather than our table: this is the user's own build, and the layer should see it.
  const auto build_with = [&](const char* added) {
    return clBuildProgram(program.get(), 0, nullptr, (options + added + fingerprint).c_str(), nullptr, nullptr);
  };
  // With that option, NVIDIA's assembler rejects a program that has a kernel without parameters.
  const auto failed_in_ptxas = [&](cl_device_id device) {
    return contains(query_text(driver().clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG), "ptxas");
  };
  const bool asks_for_types = !source.empty() && std::all_of(devices.begin(), devices.end(), tells_types);
  cl_int status = build_with(asks_for_types ? " -cl-kernel-arg-info" : "");
  if (status != CL_SUCCESS && asks_for_types && std::any_of(devices.begin(), devices.end(), failed_in_ptxas))
    status = build_with("");
  for (cl_device_id device : devices) {
    const auto state =
        try_query<cl_build_status>(driver().clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_STATUS);
    if (state != CL_BUILD_SUCCESS || device == devices.back()) check_build(status, program.get(), device);
  }
}

std::string resumable_header() { return embedded::resumable + std::string("#line 1\n"); }

}  // namespace clslice
