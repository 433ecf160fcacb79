#include "command/launch_shape.hpp"

#include <algorithm>
#include <functional>

#include "sizing/work_bound.hpp"
#include "slicing/sampling.hpp"

namespace clslice {
namespace {

constexpr std::size_t most_loops_in_signature = 8;

constexpr double long_item_work = 10'000;
constexpr Count few_groups_per_unit = 4;
constexpr Count many_units = 32;  // On smaller GPUs the prelude can reduce the number of threads that run at once.

Triple local_size_for(const Kernel& kernel, const KernelTraits& traits, const Geometry& given,
                      std::optional<double> item_work, Duration budget) {
  const KernelInfo& info = kernel.info;
  const Count most_items = kernel.most_chosen_items;
  if (!traits.ignores_groups)
    return items_in(given.local) <= most_items ? given.local : info.default_local_size(given.global, most_items);

  GroupLimits limits = info.group_limits;
  Count items = info.usual_group_items;
  if (item_work) {
    // A CPU runs a group as one loop, so only large groups hide the overhead of each. But sampling needs many groups.
    const Count most = info.is_on_gpu || traits.is_sampled ? items : most_items;
    items = std::min(std::max(affordable_group_items(*item_work, budget), info.least_group_items()), most);
  }
  limits.items = std::min(items, most_items);
  return choose_free_local_size(given.global, limits);
}

}  // namespace

LaunchShape shape_of(Kernel& kernel, const Geometry& given, bool has_local_size, const PlainArguments& arguments,
                     Duration budget) {
  const KernelTraits& traits = *kernel.traits();
  const Count units = kernel.device.info.compute_units;

  // A launch that is not cut gets the driver's local size, so no formula may count on ours.
  Geometry known = given;
  if (!has_local_size) known.local = {0, 0, 0};
  const auto value_of = [&](const std::optional<Formula>& formula) {
    return formula ? formula->evaluate(known, std::cref(arguments)) : std::nullopt;
  };
  const std::optional<double> item_work = traits.facts != nullptr ? value_of(traits.facts->item_work) : std::nullopt;

  Geometry geometry = given;
  if (!has_local_size) geometry.local = local_size_for(kernel, traits, given, item_work, budget);
  geometry.sampling = traits.is_sampled ? choose_sampling(geometry, units) : Sampling{};

  LaunchShape shape{geometry, Signature(geometry), std::nullopt};
  shape.loses_by_rows = item_work >= long_item_work && geometry.groups(0) < geometry.total_groups() &&
                        geometry.groups(0) < few_groups_per_unit * units && units >= many_units;
  // A large GPU runs all of a group's items side by side.
  const bool is_large_gpu = kernel.info.is_on_gpu && units >= many_units;
  const double items_in_turn = is_large_gpu ? 1 : static_cast<double>(items_in(geometry.local));
  const bool fills_gpu =
      kernel.info.is_on_gpu && geometry.total_groups() >= units * kernel.device.profile.most_groups_per_unit;
  shape.groups = {item_work, std::max(operation_latency, operation_time * items_in_turn), fills_gpu};
  if (item_work && traits.verdict.work == Verdict::Work::bounded && !traits.may_resume) {
    shape.longest = time_bound(*item_work, geometry, units);
    shape.signature.add_count(item_work);
    for (const unsigned index : traits.facts->steering_arguments) shape.signature.add_scalar(arguments(index));
    return shape;
  }

  shape.signature.add_count(std::nullopt);
  const std::size_t loops = traits.facts != nullptr ? traits.facts->loops.size() : 0;
  for (std::size_t loop = 0; loop < std::min(loops, most_loops_in_signature); ++loop) {
    if (const auto& trips = traits.facts->loops[loop].trips) shape.signature.add_count(value_of(trips));
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) shape.signature.add_scalar(arguments(index));
  return shape;
}

LaunchShape shape_of(const Launch& launch, const Geometry& given, Duration budget) {
  PlainArguments arguments(launch.kernel->info);
  launch.arguments.for_each([&](const Arguments::Entry& argument) { arguments.add(argument); });
  return shape_of(*launch.kernel, given, launch.has_local_size, arguments, budget);
}

}  // namespace clslice
