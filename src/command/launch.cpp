#include "command/launch.hpp"

#include "command/launch_route.hpp"
#include "core/errors.hpp"

namespace clslice {
namespace {

class LaunchRequest final : public Request {
 public:
  explicit LaunchRequest(Launch launch) : launch_(std::move(launch)) {}

  Subject subject() const override { return launch_.subject(); }

  Work* prepare(JobState& job, const Constraints& constraints, bool is_following) override {
    if (launch_.kernel->traits() == nullptr) return nullptr;
    launch_.finish_check();
    if (!route_) route_ = std::make_unique<LaunchRoute>(launch_);
    return route_->prepare(job, constraints, is_following);
  }

  bool is_waiting_for_build() const override { return !route_ || route_->is_waiting_for_build(); }
  bool has_more_work() override { return route_->has_more_work(); }
  bool fall_back(cl_int refusal) override { return route_->fall_back(refusal); }

  Error fail(const Error& cause, const Progress& progress) override {
    return failure(cause.code(), "kernel '{}' failed with {} of its {} work-groups finished: {}",
                   launch_.kernel->info.name, progress.finished_groups, progress.total_groups, cause.what());
  }

  void end() override {
    if (route_) route_->end();
  }

 private:
  Launch launch_;
  std::unique_ptr<LaunchRoute> route_;
};

}  // namespace

void Launch::begin_check(Checking checking) {
  if (kernel->traits() == nullptr) pending_check = checking;
  check_arguments(kernel->parameters(), arguments, checking);
}

void Launch::finish_check() {
  if (const auto checking = std::exchange(pending_check, std::nullopt))
    check_arguments(kernel->parameters(), arguments, *checking);
}

std::unique_ptr<Request> launch_request(Launch launch) { return std::make_unique<LaunchRequest>(std::move(launch)); }

}  // namespace clslice
