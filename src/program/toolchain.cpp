#include "program/toolchain.hpp"

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "platform/files.hpp"
#include "program/environment_options.hpp"
#include "program/twin_hazards.hpp"
#include "program/twin_source.hpp"

namespace clslice {

std::string Toolchain::cache_key(const char* kind, const std::string& subject) const {
  return join_fields({kind, device_.platform_name, device_.name, device_.version_text, device_.driver_version,
                      std::to_string(sizeof(void*)), subject});
}

// A driver whose flush blocks is not thread-safe, and the program may be inside it.
void Toolchain::post_ahead(std::function<void()> task) const {
  if (!profile_.flush_blocks) services_.post_ahead(std::move(task));
}

std::string Toolchain::why_unreadable(const Origin& origin) const {
  if (!origin.has_source() && origin.il.empty()) return origin.obstacle;
  return services_.read ? "" : reader_.compiler().absence();
}

ProgramFacts Toolchain::read(cl_context context, const Origin& origin) noexcept {
  ProgramFacts facts;
  try {
    BuiltProgram program{origin.recipe.value_or(Recipe{}), origin.working_folder, origin.build_start, origin.il};
    if (program.working_folder.empty()) program.working_folder = working_folder();
    facts = services_.read ? services_.read(context, program) : reader_.read(context, program);
    if (facts.failure.empty() && origin.recipe) read_unchanged(*origin.recipe, origin.fingerprint);
  } catch (const std::exception& error) {
    facts.failure = error.what();
  }
  return facts;
}

std::string Toolchain::environment_options() const {
  return with_environment_options({{Recipe::Unit{}}, std::nullopt}, device_.platform_name).serialize();
}

bool Toolchain::passes_self_test(cl_context context, Route route) {
  const std::lock_guard lock(self_test_mutex_);
  if (const auto known = self_test_results_.find(route); known != self_test_results_.end()) return known->second;

  // Only a pass is stored, so that a temporary fault cannot turn slicing off permanently.
  const std::string key = cache_key("self-test", name_of(route) + self_test_source());
  if (cache_.get(key)) return self_test_results_[route] = true;
  const bool has_passed = services_.self_test(context, device_.id, route);
  if (has_passed) cache_.put(key, "passed");
  return self_test_results_[route] = has_passed;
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

// Only a twin that has passed its check is stored.
ProgramHandle Toolchain::build_cached(cl_context context, const Recipe& recipe, const std::string& fingerprint,
                                      const std::function<void(cl_program)>& check) const {
  const std::string key = cache_key(
      "twin", join_fields({with_environment_options(recipe, device_.platform_name).serialize(), fingerprint}));
  if (const auto binary = profile_.caches_builds ? std::nullopt : cache_.get(key)) {
    try {
      return program_from_binary(context, device_.id, *binary, recipe.link_options ? "" : recipe.units[0].options);
    } catch (const Error&) {
      // The driver no longer accepts the cached binary. Building again replaces it.
    }
  }
  ProgramHandle twin = build_recipe(context, device_.id, recipe);
  check(twin.get());
  if (!profile_.caches_builds) cache_.put(key, binary_of(twin.get(), device_.id));
  return twin;
}

ProgramHandle Toolchain::build_rewritten(cl_context context, Recipe twin) const {
  // Drivers print their count of warnings to the program's stderr.
  twin.units[0].options.insert(0, "-w ");
  return build_cached(context, twin, "", [](cl_program) {});
}

ProgramHandle Toolchain::build_twin(cl_context context, const Recipe& original, const std::string& fingerprint,
                                    const Layout& layout) const {
  for (const UnitText& unit : read_unchanged(original, fingerprint))
    check_against_prelude(unit, prelude(layout, 0, original.has_marked_loops()));

  return build_cached(context, twin_recipe(original, layout), fingerprint, [&](cl_program twin) {
    std::vector<UnitText> units = read_unchanged(original, fingerprint);
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      if (has_signal(twin, "clslice_has_redefined", unit))
        throw failure(0, "its program redefines a work-item function as a macro, which a slice cannot correct");
    }
    if (has_program_scope_variables(twin, units)) {
      throw failure(
          0, "its program may have program-scope variables, which a twin would not share; pass a buffer instead");
    }
  });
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
