#include "program/toolchain.hpp"

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "program/twin_source.hpp"

namespace clslice {

std::string Toolchain::cache_key(const char* kind, const std::string& subject) const {
  return join_fields({kind, device_.platform_name, device_.name, device_.version_text, device_.driver_version,
                      std::to_string(sizeof(void*)), subject});
}

SelfTestResult Toolchain::self_test(cl_context context) {
  const std::lock_guard lock(self_test_mutex_);
  if (self_test_result_) return *self_test_result_;

  // Only a pass is stored, so that a passing fault cannot turn slicing off for good.
  const std::string key = cache_key("self-test", self_test_source());
  if (cache_.get(key)) return self_test_result_.emplace(SelfTestResult{true, true});
  self_test_result_ = self_test_(context, device_.id);
  if (self_test_result_->twins_work && self_test_result_->offsets_work) cache_.put(key, "passed");
  return *self_test_result_;
}

ProgramHandle Toolchain::build_twin(cl_context context, const Recipe& twin, const Recipe& original,
                                    const std::string& its_identity) const {
  const std::string key = cache_key("build", join_fields({twin.serialize(), its_identity}));
  if (const auto binary = profile_.caches_builds ? std::nullopt : cache_.get(key)) {
    try {
      return program_from_binary(context, device_.id, *binary, twin.link_options ? "" : twin.units[0].options);
    } catch (const Error&) {
      // The driver no longer takes it. Building again replaces it.
    }
  }
  ProgramHandle program = build_recipe(context, device_.id, twin);
  if (original.may_change() &&
      (its_identity.empty() || identity(build_recipe(context, device_.id, original).get()) != its_identity)) {
    throw failure(0, "its source no longer builds to the same code; keep its included files as they were at the build");
  }
  if (!profile_.caches_builds) cache_.put(key, binary_of(program.get(), device_.id));
  return program;
}

std::string Toolchain::identity(cl_program program) const {
  return binary_of(program, device_.id).substr(0, profile_.binary_identity_bytes.value_or(std::string::npos));
}

bool Toolchain::has_program_scope_variables(cl_context context, const Recipe& recipe, cl_program built) const {
  if (!recipe.is_modern()) return false;
  const auto reported = try_query<std::size_t>(driver().clGetProgramBuildInfo, built, device_.id,
                                               CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
  if (reported.value_or(0) > 0) return true;
  if (reported && device_.has_global_variables) return false;

  // PoCL, rusticl and NVIDIA compile such variables as OpenCL C 2.0 and report none. In a version of the language that
  // does not have them there, the compiler points them out.
  const auto complaints_as = [&](const char* version) -> std::string {
    Recipe strict = recipe;
    for (Recipe::Unit& unit : strict.units) {
      const std::size_t at = unit.options.rfind("-cl-std=");
      if (at != std::string::npos) unit.options.replace(at, unit.options.find_first_of(" \t\r\n", at) - at, version);
    }
    try {
      build_recipe(context, device_.id, strict);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  const std::string log = complaints_as(device_.version >= 30 ? "-cl-std=CL3.0" : "-cl-std=CL1.2");
  if (!log.empty())
    return contains(log, "must reside in") || contains(log, "static") || contains(log, "too many errors");
  // NVIDIA's OpenCL C 3.0 takes them too. Its PTX declares them at the start of a line.
  if (device_.version < 30) return false;
  const std::string binary = profile_.binary_identity_bytes ? "" : binary_of(built, device_.id);
  return contains(binary, "\n.global ") || contains(binary, "\n.visible .global ") ||
         contains(complaints_as("-cl-std=CL1.2"), "must reside in");
}

}  // namespace clslice
