#include "program/toolchain.hpp"

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "program/environment_options.hpp"
#include "program/twin_hazards.hpp"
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

std::vector<UnitText> Toolchain::read_unchanged(const Recipe& recipe, const std::string& fingerprint) const {
  std::vector<UnitText> units = read_units(recipe, device_.platform_name);
  if (fingerprint_of(units) != fingerprint) {
    throw failure(0,
                  "its included files, or the driver's build options in the environment, are not as they were at its "
                  "build; keep them until its first launch");
  }
  return units;
}

ProgramHandle Toolchain::build_twin(cl_context context, const Recipe& original, const std::string& fingerprint,
                                    const Layout& layout) const {
  std::vector<UnitText> units = read_unchanged(original, fingerprint);
  for (const UnitText& unit : units) check_against_prelude(unit, prelude(layout, 0, original.has_marked_loops()));

  const Recipe recipe = twin_recipe(original, layout);
  const std::string key = cache_key(
      "twin", join_fields({with_environment_options(recipe, device_.platform_name).serialize(), fingerprint}));
  // Only a twin that has passed the checks below is stored.
  if (const auto binary = profile_.caches_builds ? std::nullopt : cache_.get(key)) {
    try {
      return program_from_binary(context, device_.id, *binary, recipe.link_options ? "" : recipe.units[0].options);
    } catch (const Error&) {
      // The driver no longer takes it. Building again replaces it.
    }
  }

  ProgramHandle twin = build_recipe(context, device_.id, recipe);
  units = read_unchanged(original, fingerprint);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (has_signal(twin.get(), "clslice_has_redefined", unit)) {
      throw failure(0, "its program redefines a work-item function as a macro, which a slice cannot correct");
    }
  }
  if (has_program_scope_variables(twin.get(), units)) {
    throw failure(0,
                  "its program may have program-scope variables, which a twin would not share; pass a buffer instead");
  }
  if (!profile_.caches_builds) cache_.put(key, binary_of(twin.get(), device_.id));
  return twin;
}

bool Toolchain::has_program_scope_variables(cl_program twin, std::vector<UnitText>& units) const {
  if (device_.has_global_variables) {
    const auto bytes = try_query<std::size_t>(driver().clGetProgramBuildInfo, twin, device_.id,
                                              CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    if (bytes) return *bytes > 0;
  }
  // PoCL 3, rusticl and NVIDIA compile such variables, but claim not to have them and report none.
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (has_signal(twin, "clslice_allows_variables", unit) && may_define_variables(units[unit])) return true;
  }
  return false;
}

}  // namespace clslice
