#include "bench/arithmetic.hpp"

#include <algorithm>
#include <limits>

#include "bench/calibration.hpp"
#include "bench/transfer.hpp"
#include "embedded/arithmetic_source.hpp"

namespace clslice::bench {
namespace {

constexpr cl_uint slot_count = 1U << 18;
constexpr std::size_t most_items_or_rounds = std::numeric_limits<cl_int>::max();

// PoCL compiles a kernel once for ranges below this many work-items, and again for larger ones.
constexpr std::size_t large_range_items = 1U << 16;

}  // namespace

Arithmetic::Arithmetic(const Rig& rig)
    : kernel_(rig.build_kernel(embedded::arithmetic_source, "arithmetic")),
      slots_(rig.context, CL_MEM_READ_WRITE, slot_count * sizeof(cl_uint)),
      group_items_(std::min<std::size_t>(rig.is_gpu() ? 256 : 64,
                                         kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device))),
      warm_up_groups_(std::max(2 * rig.compute_units(), large_range_items / group_items_ + 1)) {
  poison(rig, slots_);
}

std::unique_ptr<Workload> Arithmetic::with_short_wave(const Rig& rig, const Options& options, Duration launch_time) {
  return Arithmetic(rig).lasting(rig, options, launch_time, rig.is_gpu() ? 8192 : 256);
}

std::unique_ptr<Workload> Arithmetic::with_long_wave(const Rig& rig, const Options& options, Duration launch_time,
                                                     Duration group_time) {
  const Arithmetic prototype(rig);
  const Scalable one_group{[&](std::size_t rounds) { return prototype.resized(1, rounds); }, 1, 256,
                           most_items_or_rounds};
  return prototype.lasting(rig, options, launch_time, calibrate(rig, options, one_group, group_time));
}

std::unique_ptr<Arithmetic> Arithmetic::resized(std::size_t groups, std::size_t rounds) const {
  auto copy = std::make_unique<Arithmetic>(*this);
  copy->groups_ = groups;
  copy->rounds_ = rounds;
  return copy;
}

std::unique_ptr<Workload> Arithmetic::lasting(const Rig& rig, const Options& options, Duration time,
                                              std::size_t rounds) const {
  const Scalable by_groups{[&](std::size_t groups) { return resized(groups, rounds); }, 1, rig.compute_units(),
                           most_items_or_rounds / group_items_};
  return resized(calibrate(rig, options, by_groups, time), rounds);
}

void Arithmetic::run(Launcher& launcher, std::size_t groups, std::size_t rounds) const {
  launcher.launch(kernel_, groups * group_items_, group_items_, {static_cast<cl_uint>(rounds), slot_count - 1, slots_});
}

}  // namespace clslice::bench
