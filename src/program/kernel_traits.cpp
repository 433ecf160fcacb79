#include "program/kernel_traits.hpp"

namespace clslice {
namespace {

const KernelFacts* facts_of(const ProgramFacts& program, const KernelInfo& kernel) {
  const auto found = program.kernels.find(kernel.name);
  return program.failure.empty() && found != program.kernels.end() ? &found->second : nullptr;
}

bool fits_plain_offsets(const Geometry& launch) {
  for (unsigned d = 0; d < 3; ++d) {
    if (launch.offset[d] >= id_limit || launch.global[d] >= id_limit - launch.offset[d]) return false;
  }
  return true;
}

bool is_refused(const Slicer& slicer) { return slicer.is_settled() && !slicer.obstacle().empty(); }

}  // namespace

KernelTraits::KernelTraits(const KernelInfo& its_info, const ProgramFacts& program)
    : info(its_info),
      facts(facts_of(program, info)),
      verdict(verdict_on(program, info.name, {info.program->origin().has_source(), info.has_global_variables})),
      parameters(facts != nullptr && facts->argument_types.size() == info.argument_count
                     ? completed(info.parameters, facts->argument_types)
                     : info.parameters),
      may_resume(info.program->has_marked_loops() && (facts == nullptr || facts->has_marked_loop)),
      may_suspend(facts != nullptr && !facts->suspension.source.empty() && info.suspend != Suspend::off &&
                  !info.is_exempt),
      ignores_groups(facts != nullptr && facts->group_uses.empty() && facts->obstacles.empty() && !may_resume) {
  const bool may_wait = facts != nullptr ? !facts->waits_across_groups.empty()
                                         : info.is_offset_safe || info.program->may_wait_across_groups();
  takes_any_order = !info.is_ascending && (info.is_any_order || !may_wait);
  const bool is_uneven = facts != nullptr && info.program->origin().has_source() && may_sample(*facts);
  is_sampled = takes_any_order && !info.is_offset_safe && (verdict.route == Route::prelude || is_uneven);
}

std::shared_ptr<Slicer> KernelTraits::slicer_for(const Geometry& launch, bool loses_by_rows) const {
  if (info.is_exempt) return no_slicer("the exempt option names it");
  Program& program = *info.program;
  const Route route = info.is_offset_safe ? Route::offsets : verdict.route;
  if (route == Route::whole) return no_slicer(facts != nullptr ? verdict.reason : program.origin().obstacle);

  if ((launch.sampling.is_on() && route != Route::prelude) || (loses_by_rows && route == Route::rewritten)) {
    auto sampler = program.prelude_slicer(launch, facts->own_source.empty() ? nullptr : facts);
    if (!is_refused(*sampler)) return sampler;
  }
  if (route != Route::prelude && fits_plain_offsets(launch)) {
    auto slicer = route == Route::offsets ? program.offset_slicer() : program.rewritten_slicer(*facts);
    if (!is_refused(*slicer) || !program.origin().has_source()) return slicer;
  }
  if (route == Route::offsets && !program.origin().has_source())
    return no_slicer("its global ids reach 2^31, and drivers truncate offsets that large");
  return program.prelude_slicer(launch, nullptr);
}

std::shared_ptr<Slicer> KernelTraits::suspender_for(const Geometry& launch) const {
  return info.program->prelude_slicer(launch, facts, Route::suspended);
}

}  // namespace clslice
