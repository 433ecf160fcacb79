#include "command/launch.hpp"

#include <utility>

#include "command/loop_work.hpp"
#include "command/range_work.hpp"
#include "core/errors.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

class LaunchRequest final : public Request {
 public:
  explicit LaunchRequest(Launch launch) : launch_(std::move(launch)) {}

  Subject subject() const override { return launch_.subject(); }

  Work* prepare(JobState& job, const Constraints& constraints, bool is_following) override {
    if (loop_) return loop_.get();
    const KernelTraits* traits = launch_.kernel->traits();
    if (traits == nullptr) return nullptr;
    do {
      // Only now: by this time earlier launches have taught us its cost.
      if (!range_) range_ = std::make_unique<RangeWork>(launch_, job, constraints);
      if (!is_refused_ && (slicer_ || traits->may_resume || !range_->fits_one_slice(constraints)))
        slicer_ = choose_slicer();
      if (slicer_ && !slicer_->is_settled()) return nullptr;
    } while (must_choose_again());

    if (traits->may_resume && slicer_->obstacle().empty()) {
      if (is_following) return nullptr;
      loop_ = LoopWork::of(launch_, *slicer_, range_->geometry(), range_->signature());
      if (loop_) return loop_.get();
    }
    range_->use(slicer_.get());
    return range_.get();
  }

  // A twin may need more registers than the original, and so take fewer items in a group.
  bool fall_back(cl_int refusal) override {
    if (!slicer_ || !slicer_->obstacle().empty()) return false;
    const bool has_other_route =
        slicer_->route() == Route::prelude && launch_.kernel->traits()->verdict.route != Route::prelude;
    if (has_other_route && !std::exchange(avoids_prelude_, true)) {
      range_->stop_sampling();
      return true;
    }
    loop_ = nullptr;
    is_refused_ = true;
    slicer_ = no_slicer(fmt::format("the driver refuses its slices with {}", status_name(refusal)));
    range_->use(slicer_.get());
    return true;
  }

  Error fail(const Error& cause, const Progress& progress) override {
    return failure(cause.code(), "kernel '{}' failed with {} of its {} work-groups finished: {}",
                   launch_.kernel->info.name, progress.finished_groups, progress.total_groups, cause.what());
  }

  void end() override {
    if (range_) range_->remember();
  }

 private:
  std::shared_ptr<Slicer> choose_slicer() const {
    return launch_.kernel->traits()->slicer_for(range_->geometry(), range_->loses_by_rows() && !avoids_prelude_);
  }

  /// A slicer may have been refused since it was picked, and its twin may not take the local size that we chose.
  bool must_choose_again() {
    if (!slicer_ || is_refused_) return false;
    Kernel& kernel = *launch_.kernel;
    if (!slicer_->obstacle().empty()) {
      const std::shared_ptr<Slicer> next = choose_slicer();
      return !next->is_settled() || next->obstacle().empty();
    }
    if (launch_.has_local_size || slicer_->twin() == nullptr) return false;
    const Count most_items =
        query<std::size_t>(driver().clGetKernelWorkGroupInfo, slicer_->kernel(kernel.info.name, launch_.original.get()),
                           kernel.device.info.id, CL_KERNEL_WORK_GROUP_SIZE);
    if (most_items == 0 || items_in(range_->geometry().local) <= most_items) return false;
    kernel.most_chosen_items = most_items;
    range_ = nullptr;
    return true;
  }

  Launch launch_;
  std::shared_ptr<Slicer> slicer_;  // Null for as long as the launch seems to fit one slice.
  bool is_refused_ = false;         // By the driver, so it runs whole.
  bool avoids_prelude_ = false;     // The driver has refused it, and there is another route.
  std::unique_ptr<RangeWork> range_;
  std::unique_ptr<LoopWork> loop_;
};

}  // namespace

std::unique_ptr<Request> launch_request(Launch launch) { return std::make_unique<LaunchRequest>(std::move(launch)); }

}  // namespace clslice
