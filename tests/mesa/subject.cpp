// Builds kernels and their twins on the one device in sight. Its lines on stderr label the statistics that Mesa prints
// there, for report.py.

#include <clblast_c.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <regex>

#include "slicing/layout.hpp"
#include "support/compiler.hpp"

namespace {

using clslice::Recipe;

/// While it is set, a build is noted here and fails.
Recipe::Unit* intercepted_build = nullptr;

/// What CLBlast would build for SGEMM on this device.
Recipe::Unit clblast_gemm(const cl::Context& context) {
  constexpr std::size_t side = 1024;
  cl::CommandQueue queue(context);
  const cl::Buffer matrix(context, CL_MEM_READ_WRITE, side * side * sizeof(float));
  Recipe::Unit unit;
  intercepted_build = &unit;
  CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1, matrix(), 0, side,
               matrix(), 0, side, 0, matrix(), 0, side, &queue(), nullptr);
  intercepted_build = nullptr;
  return unit;
}

void build(const cl::Context& context, const std::string& label, const Recipe::Unit& unit, const std::string& name) {
  fmt::print(stderr, "\n@build {}\n", label);
  cl::Program program(context, unit.source);
  program.build(unit.options.c_str());
  const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().front();
  fmt::print(stderr, "\n@largest {}\n",
             cl::Kernel(program, name.c_str()).getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
}

/// Mesa does not say which kernel its statistics are of. So the baseline is the twin less its edits: that kernel alone.
std::string without_edits(const std::string& twin) {
  const std::regex edits("(, )?(uint16 )?clslice_twin_launch|clslice_twin_");
  return std::regex_replace(twin.substr(twin.find("\n#")), edits, "");
}

void compare(const cl::Context& context, const std::string& title, Recipe::Unit unit, const std::string& name) {
  fmt::print(stderr, "\n@case {}\n", title);
  const clslice::Answer answer =
      clslice::testing::ask_compiler(clslice::testing::question_about(unit.source, unit.options));
  if (!answer.facts.failure.empty()) throw std::runtime_error(answer.facts.failure);
  const clslice::KernelFacts& kernel = answer.facts.kernels.at(name);
  const Recipe::Unit twin{kernel.twin_source, answer.facts.twin_options, {}};
  if (twin.source.empty() != kernel.range_queries.empty()) throw std::runtime_error(name + " got no twin");

  if (answer.facts.kernels.size() > 1) unit = {without_edits(twin.source), twin.options, {}};
  // The answer took these for undefined.
  for (const auto& entry : answer.open_macros) unit.source.insert(0, "#ifdef " + entry.first + "\n#error\n#endif\n");
  build(context, "original", unit, name);
  if (!twin.source.empty()) build(context, "twin", twin, name);
}

std::string project_file(const std::string& path) {
  std::ifstream file(PROJECT_PATH "/" + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void compare_suspending(const cl::Context& context, const std::string& title, const Recipe::Unit& unit,
                        const std::string& name, const clslice::Layout& layout) {
  fmt::print(stderr, "\n@case {}, suspending\n", title);
  const clslice::ProgramFacts facts =
      clslice::testing::ask_compiler(clslice::testing::question_about(unit.source, unit.options)).facts;
  const clslice::KernelFacts& kernel = facts.kernels.at(name);
  if (kernel.suspension.source.empty()) throw std::runtime_error(name + " got no suspending twin");
  build(context, "original",
        facts.kernels.size() == 1 ? unit : Recipe::Unit{without_edits(kernel.twin_source), facts.twin_options, {}},
        name);
  const std::string frame = "#define CLSLICE_IN_UNIT(name) name##_0\n" + layout.definitions() +
                            project_file("cl/resuming.cl") + project_file("cl/prelude.cl") +
                            project_file("cl/suspending.cl");
  build(context, "twin", {frame + kernel.suspension.source, facts.twin_options, {}}, name);
}

/// The source with every other kernel made an unused function.
std::string with_only(const std::string& source, const std::string& name) {
  const std::string others = std::regex_replace(source, std::regex("kernel void (?!" + name + "\\()"), "void ");
  return name == "n_body" ? others : std::regex_replace(others, std::regex("local (float4 tile)"), "$1");
}

}  // namespace

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  if (intercepted_build != nullptr) {
    *intercepted_build = {cl::Program(program, true).getInfo<CL_PROGRAM_SOURCE>(), options, {}};
    return CL_COMPILER_NOT_AVAILABLE;
  }
  const auto next = reinterpret_cast<decltype(&clBuildProgram)>(dlsym(RTLD_NEXT, "clBuildProgram"));
  return next(program, device_count, devices, options, notify, data);
}

int main() try {
  unsetenv("LD_PRELOAD");  // Mesa's stand-in for the kernel's driver is not for the compiler, which runs natively.
  const cl::Context context(CL_DEVICE_TYPE_GPU);
  const std::string device_name = context.getInfo<CL_CONTEXT_DEVICES>().front().getInfo<CL_DEVICE_NAME>();
  fmt::print(stderr, "\n@device {}\n", device_name);
  const std::string source = project_file("tests/mesa/kernels.cl");
  for (const bool by_groups : {false, true}) {
    int dimensions = 0;
    for (const std::string name : {"saxpy", "blur", "convolution"}) {
      const std::string options = fmt::format("-DBY_GROUPS={:d} -DDIMENSIONS={}", by_groups, ++dimensions);
      compare(context, name + (by_groups ? ", by group ids" : ", by global ids"), {source, options, {}}, name);
    }
  }
  compare(context, "CLBlast's Xgemm", clblast_gemm(context), "Xgemm");

  // Midgard's compiler takes many minutes over the larger twins, and then runs out of registers.
  const bool is_midgard = device_name.find("Mali-T") != std::string::npos;
  for (const std::string name : {"hash_chain", "grid_stride", "sparse_product", "n_body", "path_tracer"}) {
    if (is_midgard && name == "n_body") return 0;
    compare_suspending(context, name, {with_only(project_file("cl/long_groups.cl"), name), "", {}}, name,
                       clslice::Layout::linear());
  }
  compare_suspending(context, "CLBlast's Xgemm", clblast_gemm(context), "Xgemm", clslice::Layout::planar());
  return 0;
} catch (const cl::BuildError& error) {
  fmt::print(stderr, "{}\n", error.getBuildLog().front().second);
  return 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
