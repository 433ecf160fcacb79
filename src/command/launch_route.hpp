#pragma once

#include "command/loop_work.hpp"
#include "command/range_work.hpp"

namespace clslice {

/// Chooses how one launch is cut, and chooses again when a twin or the driver refuses. It is created only when the
/// launch may start, since by then earlier launches have shown its cost. Its members correspond to those of Request.
class LaunchRoute {
 public:
  /// The kernel has its traits.
  explicit LaunchRoute(const Launch& launch) : launch_(launch) {}

  Work* prepare(JobState& job, const Constraints& constraints, bool is_following);
  bool is_waiting_for_build() const { return chosen() && !chosen()->is_settled(); }
  bool has_more_work();
  bool fall_back(cl_int refusal);
  void end();

 private:
  const std::shared_ptr<Slicer>& chosen() const { return suspender_ ? suspender_ : slicer_; }
  void choose(const Constraints& constraints);
  std::shared_ptr<Slicer> choose_slicer() const;
  std::shared_ptr<Slicer> choose_suspender() const;
  bool may_hand_over() const;
  bool expects_hand_over() const;
  std::optional<Count> lower_item_limit(Slicer& slicer) const;
  bool must_choose_again();
  void give_up_suspending(const std::string& reason);
  bool has_route_between_groups();

  const Launch& launch_;
  std::shared_ptr<Slicer> slicer_;     // Null for as long as the launch seems to fit one slice.
  std::shared_ptr<Slicer> suspender_;  // Set while the launch is to run in its suspending twin.
  bool is_refused_ = false;            // The driver has refused its slices, so it runs whole.
  bool avoids_prelude_ = false;        // The driver has refused it, and there is another route.
  bool may_suspend_ = true;
  Count handed_over_at_ = 0;  // The groups before this position ran suspended, and proved short.
  std::unique_ptr<RangeWork> range_;
  std::unique_ptr<LoopWork> loop_;
};

}  // namespace clslice
