#include <algorithm>
#include <cmath>
#include <vector>

#include "bench/clock.hpp"
#include "bench/waits/activity.hpp"
#include "embedded/waits_source.hpp"

namespace clslice::bench {
namespace {

/// The kernel `tally`, and the count of its work-items. A wave takes a small part of a millisecond.
class Tally {
 public:
  Tally(const Rig& rig, bool is_tiny)
      : rig_(rig),
        kernel_(rig.build_kernel(embedded::waits_source, "tally")),
        slots_(rig.context, CL_MEM_READ_WRITE, slot_count * sizeof(cl_uint)),
        width_(std::min<std::size_t>(rig.is_gpu() ? 256 : 64,
                                     kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device))) {
    const cl_uint rounds = rig.is_gpu() ? 8192 : 256;
    kernel_.setArg(0, is_tiny ? 0 : rounds);
    kernel_.setArg(1, slot_count - 1);
    kernel_.setArg(2, slots_);
  }

  std::size_t most_groups() const { return CL_INT_MAX / width_; }
  const cl::Buffer& slots() const { return slots_; }

  void clear() const {
    const std::vector<cl_uint> zeros(slot_count);
    rig_.whole_queue.enqueueWriteBuffer(slots_, CL_TRUE, 0, slot_count * sizeof(cl_uint), zeros.data());
    rig_.whole_queue.finish();
  }

  void launch(const cl::CommandQueue& queue, std::size_t groups, cl::Event* event = nullptr) const {
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, groups * width_, width_, nullptr, event);
  }

  cl_uint count_after(std::uint64_t launches, std::size_t groups, cl_uint slot) const {
    const std::size_t items = groups * width_;
    return static_cast<cl_uint>(launches * (items / slot_count + (slot < items % slot_count ? 1 : 0)));
  }

  bool has_counted(std::uint64_t launches, std::size_t groups) const {
    std::vector<cl_uint> counts(slot_count);
    rig_.whole_queue.enqueueReadBuffer(slots_, CL_TRUE, 0, slot_count * sizeof(cl_uint), counts.data());
    for (cl_uint slot = 0; slot < slot_count; ++slot) {
      if (counts[slot] != count_after(launches, groups, slot)) return false;
    }
    return true;
  }

 private:
  static constexpr cl_uint slot_count = 1U << 16;

  const Rig& rig_;
  cl::Kernel kernel_;
  cl::Buffer slots_;
  std::size_t width_;
};

class LaunchActivity final : public Activity {
 public:
  LaunchActivity(const Rig& rig, const Sizes& sizes, Duration launch_time, WaitKind wait)
      : queue_(rig.sliced_queue),
        tally_(rig, false),
        groups_(static_cast<std::size_t>(
            std::clamp(sizes.groups_per_ms * launch_time.count(), 1.0, static_cast<double>(tally_.most_groups())))),
        launches_(static_cast<std::uint64_t>(std::ceil(sizes.run_time / launch_time))),
        wait_(wait) {}

  void prepare() override { tally_.clear(); }

  void run(unsigned /*scale*/) override {
    for (std::uint64_t launched = 1; launched <= launches_; ++launched) {
      cl::Event event;
      tally_.launch(queue_, groups_, wait_ == WaitKind::event ? &event : nullptr);
      if (wait_ == WaitKind::event) event.wait();
      if (wait_ == WaitKind::finish) queue_.finish();
      if (wait_ == WaitKind::read && first_count() != tally_.count_after(launched, groups_, 0)) has_misread_ = true;
    }
    queue_.finish();
  }

  bool is_result_exact() override { return !has_misread_ && tally_.has_counted(launches_, groups_); }

 private:
  cl_uint first_count() const {
    cl_uint count = 0;
    queue_.enqueueReadBuffer(tally_.slots(), CL_TRUE, 0, sizeof count, &count);
    return count;
  }

  cl::CommandQueue queue_;
  Tally tally_;
  std::size_t groups_;
  std::uint64_t launches_;
  WaitKind wait_;
  bool has_misread_ = false;
};

class OutOfOrderActivity final : public Activity {
 public:
  OutOfOrderActivity(const Rig& rig, const Sizes& sizes, bool with_events)
      : queue_(rig.context, rig.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
        tally_(rig, true),
        launches_at_scale_one_(sizes.tiny_launches),
        with_events_(with_events) {}

  void prepare() override { tally_.clear(); }

  void run(unsigned scale) override {
    launches_ = scale * launches_at_scale_one_;
    for (std::uint64_t i = 0; i < launches_; ++i) {
      cl::Event event;
      tally_.launch(queue_, 1, with_events_ ? &event : nullptr);
    }
    queue_.finish();
  }

  bool is_result_exact() override { return tally_.has_counted(launches_, 1); }

 private:
  cl::CommandQueue queue_;
  Tally tally_;
  std::uint64_t launches_at_scale_one_;
  std::uint64_t launches_ = 0;
  bool with_events_;
};

}  // namespace

std::unique_ptr<Activity> launch_activity(const Rig& rig, const Sizes& sizes, Duration launch_time, WaitKind wait) {
  return std::make_unique<LaunchActivity>(rig, sizes, launch_time, wait);
}

std::unique_ptr<Activity> out_of_order_activity(const Rig& rig, const Sizes& sizes, bool with_events) {
  return std::make_unique<OutOfOrderActivity>(rig, sizes, with_events);
}

double measure_groups_per_ms(const Rig& rig) {
  constexpr Duration long_enough(20);
  const Tally tally(rig, false);
  const auto time_of = [&](std::size_t groups) {
    const Clock::time_point start = Clock::now();
    tally.launch(rig.whole_queue, groups);
    rig.whole_queue.finish();
    return since(start);
  };
  for (std::size_t groups = rig.compute_units();; groups *= 2) {
    const Duration time = std::min({time_of(groups), time_of(groups), time_of(groups)});  // One may have compiled.
    if (time > long_enough || groups > tally.most_groups() / 2) return static_cast<double>(groups) / time.count();
  }
}

}  // namespace clslice::bench
