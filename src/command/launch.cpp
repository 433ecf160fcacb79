#include "command/launch.hpp"

#include "command/loop_work.hpp"
#include "command/range_work.hpp"
#include "core/errors.hpp"

namespace clslice {
namespace {

class LaunchRequest final : public Request {
 public:
  explicit LaunchRequest(Launch launch) : launch_(std::move(launch)) {}

  Subject subject() const override { return launch_.subject(); }

  Work* prepare(JobState& job, const Constraints& constraints, bool is_following) override {
    if (loop_) return loop_.get();
    const KernelInfo& kernel = launch_.kernel->info;
    // Only now: by this time earlier launches have taught us its cost.
    if (!range_) range_ = std::make_unique<RangeWork>(launch_, job, constraints);

    const bool may_resume = kernel.program->has_marked_loops();
    if (!slicer_ && (may_resume || !range_->fits_one_slice(constraints))) slicer_ = kernel.slicer_for(job.geometry());
    if (slicer_ && !slicer_->is_settled()) return nullptr;
    if (may_resume && slicer_->obstacle().empty()) {
      if (is_following) return nullptr;
      loop_ = LoopWork::of(launch_, *slicer_, job.geometry(), range_->signature());
      if (loop_) return loop_.get();
    }
    range_->use(slicer_.get());
    return range_.get();
  }

  // A twin may need more registers than the original, and so take fewer items in a group.
  bool fall_back(cl_int refusal) override {
    if (!slicer_ || !slicer_->obstacle().empty()) return false;
    loop_ = nullptr;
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
  Launch launch_;
  std::shared_ptr<Slicer> slicer_;  // Null for as long as the launch seems to fit one slice.
  std::unique_ptr<RangeWork> range_;
  std::unique_ptr<LoopWork> loop_;
};

}  // namespace

std::unique_ptr<Request> launch_request(Launch launch) { return std::make_unique<LaunchRequest>(std::move(launch)); }

}  // namespace clslice
