#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "program/slicer.hpp"
#include "program/toolchain.hpp"

namespace clslice {

/// Where a program's code came from, as far as is known.
struct Origin {
  std::optional<Recipe> recipe;

  /// Why it can have no twin, and the remedy. Always set where there is no recipe.
  std::string obstacle;

  /// FileSnapshot's, from the time of the build. A twin is used only if it was built from files that still give this.
  std::string fingerprint;
};

/// One build of a program for one device, and the slicers of its launches. It holds no reference to the original,
/// which its owner stays free to release or rebuild. Thread-safe.
class Program : public std::enable_shared_from_this<Program> {
 public:
  /// Past this many layouts, a launch that fits none of them runs whole.
  static constexpr std::size_t most_twins = 16;

  Program(Toolchain& toolchain, ContextHandle context, Origin origin)
      : toolchain_(toolchain),
        context_(std::move(context)),
        origin_(std::move(origin)),
        may_wait_across_groups_(!origin_.recipe || origin_.recipe->may_wait_across_groups()) {}

  const Origin& origin() const { return origin_; }
  bool may_wait_across_groups() const { return may_wait_across_groups_; }

  /// Whether any of its kernels may have a marked loop. Only the twin can say which.
  bool has_marked_loops() const { return has_marked_loops_; }

  /// Does not block: a new slicer settles later, on the build thread.
  std::shared_ptr<Slicer> slicer_for(const Geometry& launch, bool is_offset_safe);

 private:
  void prepare(Slicer& slicer);

  Toolchain& toolchain_;
  const ContextHandle context_;
  const Origin origin_;
  const bool has_marked_loops_ = origin_.recipe && origin_.recipe->has_marked_loops();
  const bool may_wait_across_groups_;

  std::mutex mutex_;  // Guards the list, and is never held during a build.
  std::vector<std::shared_ptr<Slicer>> slicers_;
};

/// A slicer that is already refused.
std::shared_ptr<Slicer> no_slicer(std::string obstacle);

}  // namespace clslice
