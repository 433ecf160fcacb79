#pragma once

#include "facts/verdict.hpp"
#include "program/kernel_info.hpp"

namespace clslice {

/// What a kernel's facts and the options decide for all of its launches. It never changes.
struct KernelTraits {
  /// `program` is the facts of the kernel's program.
  KernelTraits(const KernelInfo& its_info, const ProgramFacts& program);

  const KernelInfo& info;
  const KernelFacts* facts;  ///< Null if there are none.
  Verdict verdict;
  Parameters parameters;  ///< The driver's, with what the facts add.

  bool may_resume;       ///< It may have a marked loop. Only its twin can say.
  bool may_suspend;      ///< It has been rewritten to suspend, and the options allow that.
  bool takes_any_order;  ///< No group waits for an earlier one.
  bool is_sampled;       ///< Each slice of a large launch should sample the whole range.
  bool ignores_groups;   ///< Its results are the same with any local size, even one that changes within a launch.

  /// The best way of cutting this launch that has not been refused. The slicer may not have settled (finished its
  /// preparation) yet, so ask again until it has. It is never null: a launch that must run whole gets a slicer that
  /// says why. With `loses_by_rows`, a kernel that needs a twin anyway gets the prelude's, which can cut at any group
  /// and not only at whole rows.
  std::shared_ptr<Slicer> slicer_for(const Geometry& launch, bool loses_by_rows) const;

  /// For a kernel that may suspend. It may not have settled yet, and may then have an obstacle.
  std::shared_ptr<Slicer> suspender_for(const Geometry& launch) const;
};

}  // namespace clslice
