#include "bench/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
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

// A launch of fewer groups needs no twin for sampling.
constexpr std::size_t sampled_groups = 512;

constexpr std::array arithmetic_kernel_names = {"arithmetic", "halves", "mandelbrot"};

std::size_t expensive_rounds(const Rig& rig) { return rig.is_gpu() ? 32000 : 2000; }

}  // namespace

Arithmetic::Arithmetic(const Rig& rig, Shape shape)
    : shape_(shape),
      kernel_(
          rig.build_kernel(embedded::arithmetic_source, arithmetic_kernel_names.at(static_cast<std::size_t>(shape)))),
      slots_(rig.context, CL_MEM_READ_WRITE, slot_count * sizeof(cl_uint)),
      group_width_(std::min<std::size_t>(rig.is_gpu() ? 256 : 64,
                                         kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device))),
      warm_up_size_(std::max({2 * rig.compute_units(), large_range_items / group_width_ + 1, sampled_groups})),
      warm_up_rounds_((rig.is_gpu() ? 4096 : 128) / (shape == Shape::halves ? 16 : 1)) {
  if (shape == Shape::mandelbrot) {
    group_width_ = static_cast<std::size_t>(std::sqrt(group_width_));
    warm_up_size_ = static_cast<std::size_t>(std::sqrt(warm_up_size_)) + 1;
  }
  poison(rig, slots_);
}

std::unique_ptr<Workload> Arithmetic::with_short_wave(const Rig& rig, const Options& options, Duration launch_time) {
  return Arithmetic(rig, Shape::uniform).lasting(rig, options, launch_time, {rig.is_gpu() ? 8192U : 256U});
}

std::unique_ptr<Workload> Arithmetic::with_long_wave(const Rig& rig, const Options& options, Duration launch_time,
                                                     Duration group_time) {
  const Arithmetic prototype(rig, Shape::uniform);
  const Scalable one_group{[&](std::size_t rounds) { return prototype.resized(1, {rounds}); }, 1, 256,
                           most_items_or_rounds};
  return prototype.lasting(rig, options, launch_time, {calibrate(rig, options, one_group, group_time)});
}

std::unique_ptr<Workload> Arithmetic::small(const Rig& rig, const Options& options, Duration launch_time) {
  constexpr std::size_t launches_per_trial = 20;
  const Arithmetic prototype(rig, Shape::uniform);
  const std::size_t groups = 4 * rig.compute_units();
  const Scalable by_rounds{
      [&](std::size_t rounds) { return prototype.resized(groups, Rounds(launches_per_trial, rounds)); }, 1, 16,
      most_items_or_rounds};
  return prototype.resized(groups, {calibrate(rig, options, by_rounds, launches_per_trial * launch_time)});
}

std::unique_ptr<Workload> Arithmetic::with_jumps(const Rig& rig, const Options& options, Duration time) {
  Rounds rounds(10, expensive_rounds(rig) / 100);
  rounds[4] = rounds[9] = expensive_rounds(rig);
  return Arithmetic(rig, Shape::uniform).lasting(rig, options, time, rounds);
}

std::unique_ptr<Workload> Arithmetic::halves(const Rig& rig, const Options& options, Duration time) {
  return Arithmetic(rig, Shape::halves).lasting(rig, options, time, {expensive_rounds(rig)});
}

std::unique_ptr<Workload> Arithmetic::mandelbrot(const Rig& rig, const Options& options, Duration time) {
  // One Mandelbrot round costs as much as several rounds of the chain.
  return Arithmetic(rig, Shape::mandelbrot).lasting(rig, options, time, {expensive_rounds(rig) / 8});
}

void Arithmetic::enqueue(Launcher& launcher) const {
  for (const std::size_t rounds : rounds_) run(launcher, size_, rounds);
}

std::unique_ptr<Arithmetic> Arithmetic::resized(std::size_t size, Rounds rounds) const {
  auto copy = std::make_unique<Arithmetic>(*this);
  copy->size_ = size;
  copy->rounds_ = std::move(rounds);
  return copy;
}

std::unique_ptr<Workload> Arithmetic::lasting(const Rig& rig, const Options& options, Duration time,
                                              const Rounds& rounds) const {
  const bool is_square = shape_ == Shape::mandelbrot;
  const Scalable by_size{[&](std::size_t size) { return resized(size, rounds); }, is_square ? 2.0 : 1.0,
                         is_square ? 4 : rig.compute_units(), most_items_or_rounds / group_width_};
  return resized(calibrate(rig, options, by_size, time), rounds);
}

void Arithmetic::run(Launcher& launcher, std::size_t size, std::size_t rounds) const {
  const std::size_t width = size * group_width_;
  std::vector<Argument> arguments{static_cast<cl_uint>(rounds), slot_count - 1, slots_};
  if (shape_ != Shape::uniform) arguments.emplace_back(static_cast<cl_uint>(width));
  if (shape_ == Shape::mandelbrot) {
    launcher.launch(kernel_, {width, width}, {group_width_, group_width_}, arguments);
  } else {
    launcher.launch(kernel_, width, group_width_, arguments);
  }
}

}  // namespace clslice::bench
