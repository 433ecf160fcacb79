#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "program/slicer.hpp"
#include "program/toolchain.hpp"

namespace clslice {

/// One build of a program for one device: its facts, and the slicers of its launches. It holds no reference to the
/// original, so its owner remains free to release or rebuild that. Thread-safe. No member blocks, unless the runtime
/// has no threads: facts and new slicers become ready later, in the background.
class Program : public std::enable_shared_from_this<Program> {
 public:
  /// Past this many layouts of one source, a launch that fits none of them cannot use the prelude.
  static constexpr std::size_t most_twins = 16;

  Program(Toolchain& toolchain, ContextHandle context, Origin origin);

  const Origin& origin() const { return origin_; }

  /// Why there is no compiler to read it. Empty if there is one, or it has no source.
  std::string compiler_absence() const { return origin_.has_source() ? toolchain_.why_unreadable(origin_) : ""; }

  // Judged from the source text alone, for a program with no facts.
  bool may_wait_across_groups() const { return may_wait_across_groups_; }
  bool has_marked_loops() const { return has_marked_loops_; }

  /// Queues the program to be read in the background. It is skipped if it has been destroyed by the time its turn
  /// comes.
  void read_ahead();

  /// Null until the program has been read. Calling this moves it ahead of the programs that are only queued by
  /// read_ahead().
  const ProgramFacts* facts();

  std::shared_ptr<Slicer> offset_slicer();

  // `kernel` is one of this program's facts.

  std::shared_ptr<Slicer> rewritten_slicer(const KernelFacts& kernel);

  /// The twin holds `kernel` alone, or the whole program if that is null. `route` is prelude or suspended.
  std::shared_ptr<Slicer> prelude_slicer(const Geometry& launch, const KernelFacts* kernel,
                                         Route route = Route::prelude);

 private:
  void read();
  Recipe recipe_of(const std::string& source) const;
  void start(const std::shared_ptr<Slicer>& slicer, const KernelFacts* kernel);
  ProgramHandle build_twin(const Slicer& slicer, const KernelFacts* kernel) const;

  Toolchain& toolchain_;
  const ContextHandle context_;
  const Origin origin_;
  const bool has_marked_loops_ = origin_.recipe && origin_.recipe->has_marked_loops();
  const bool may_wait_across_groups_ = !origin_.recipe || origin_.recipe->may_wait_across_groups();

  std::atomic<bool> is_asked_for_{false};
  std::atomic<bool> has_reader_{false};  // The thread that sets this writes the facts, and then sets the next flag.
  std::atomic<bool> is_read_{false};
  ProgramFacts facts_;
  std::string environment_options_;  // Those that the facts were read with.

  std::mutex mutex_;  // Guards the rest, and is never held during a build.
  std::shared_ptr<Slicer> offset_slicer_;
  std::map<const KernelFacts*, std::shared_ptr<Slicer>> rewritten_slicers_;
  std::map<std::pair<const KernelFacts*, Route>, std::vector<std::shared_ptr<Slicer>>> prelude_slicers_;
};

/// A slicer that is already refused.
std::shared_ptr<Slicer> no_slicer(std::string obstacle);

}  // namespace clslice
