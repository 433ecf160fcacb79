#include "program/twin_source.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "driver/programs.hpp"
#include "driver/status.hpp"
#include "embedded/epilogue.hpp"
#include "embedded/prelude.hpp"
#include "embedded/resuming.hpp"
#include "embedded/suspending.hpp"
#include "program/source_text.hpp"

namespace clslice {
namespace {

ProgramHandle compile_unit(cl_context context, cl_device_id device, const Recipe::Unit& unit) {
  std::vector<ProgramHandle> owners;
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const auto& [name, text] : unit.headers) {
    headers.push_back(owners.emplace_back(program_from_source(context, text)).get());
    names.push_back(name.c_str());
  }
  ProgramHandle object = program_from_source(context, unit.source);
  check_build(
      driver().clCompileProgram(object.get(), 1, &device, unit.options.c_str(), static_cast<cl_uint>(headers.size()),
                                headers.data(), names.data(), nullptr, nullptr),
      object.get(), device);
  return object;
}

}  // namespace

std::string prelude(const Layout& layout, std::size_t unit, bool resumes_loops) {
  return fmt::format("#define CLSLICE_IN_UNIT(name) name##_{}\n{}{}{}", unit, layout.definitions(),
                     resumes_loops ? embedded::resuming : "", embedded::prelude);
}

std::string suspending_twin(const std::string& source, const Layout& layout) {
  return prelude(layout, 0, true) + embedded::suspending + source;
}

Recipe twin_recipe(Recipe original, const Layout& layout) {
  const bool resumes_loops = original.has_marked_loops();
  for (std::size_t unit = 0; unit < original.units.size(); ++unit) {
    std::string& source = original.units[unit].source;
    // Two line ends, because the source may end in a backslash.
    source =
        fmt::format("{}#line 1\n{}\n\n#define CLSLICE_SIGNAL(name) name##_{}\n{}", prelude(layout, unit, resumes_loops),
                    without_byte_order_mark(source), unit, embedded::epilogue);
    // Drivers print their count of warnings to the program's stderr.
    original.units[unit].options.insert(0, "-w ");
  }
  return original;
}

// The twin's macros are already expanded, and its range queries read the launch from an argument, so only these two
// functions could notice.
bool ignores_third_dimension(std::string_view twin_source) {
  const SourceTokens tokens = tokens_of(twin_source);
  const auto is = [&](std::size_t at, std::string_view text) { return at < tokens.size() && tokens[at].text == text; };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (is(at, "get_work_dim")) return false;
    if (!is(at, "get_global_id")) continue;
    if (!is(at + 1, "(") || !(is(at + 2, "0") || is(at + 2, "1")) || !is(at + 3, ")")) return false;
  }
  return true;
}

bool has_signal(cl_program twin, std::string_view name, std::size_t unit) {
  cl_int status = CL_SUCCESS;
  const KernelHandle kernel =
      KernelHandle::adopt(driver().clCreateKernel(twin, fmt::format("{}_{}", name, unit).c_str(), &status));
  if (status != CL_INVALID_KERNEL_NAME) check(status, "looking for a kernel in a twin");
  return status == CL_SUCCESS;
}

ProgramHandle build_recipe(cl_context context, cl_device_id device, const Recipe& recipe) {
  if (!recipe.link_options) {
    const Recipe::Unit& unit = recipe.units.front();
    ProgramHandle program = program_from_source(context, unit.source);
    check_build(driver().clBuildProgram(program.get(), 1, &device, unit.options.c_str(), nullptr, nullptr),
                program.get(), device);
    return program;
  }

  std::vector<ProgramHandle> owners;
  std::vector<cl_program> objects;
  for (const Recipe::Unit& unit : recipe.units) {
    objects.push_back(owners.emplace_back(compile_unit(context, device, unit)).get());
  }
  cl_int status = CL_SUCCESS;
  ProgramHandle program = ProgramHandle::adopt(driver().clLinkProgram(context, 1, &device, recipe.link_options->c_str(),
                                                                      static_cast<cl_uint>(objects.size()),
                                                                      objects.data(), nullptr, nullptr, &status));
  check_build(status, program.get(), device);
  return program;
}

}  // namespace clslice
