#pragma once

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"
#include "slicing/sampling.hpp"

namespace clslice {

/// Learns, from repeated launches of a kernel, how few stripes its sampling needs (see slicing/sampling.hpp). Fewer
/// stripes are faster. Stripes separate neighbouring groups that read the same memory, which slows a memory-bound
/// kernel, and with a single stripe the work-items need not compute the sampled order at all.
///
/// Sampling makes all slices cost the same whether or not the work is even, so the only way to find out is to try fewer
/// stripes. The number is halved after a launch whose slices all cost the same. Each new slice then covers only parts
/// of a few of those measured slices, which limits how far it can overshoot. That holds only if the slice is sized from
/// the mean cost of the whole range, and not from the cost of the previous slice.
class Thinning {
 public:
  /// The measurements of one launch, at one number of stripes.
  class Trial {
   public:
    unsigned stripe_bits() const { return stripe_bits_; }

    /// The mean time of a group in the previous launch, or zero if there was none.
    Duration group_time() const { return group_time_; }

    /// Returns whether the slice overshot so far that the trial should be failed at once.
    bool observe(Count groups, Duration time);

   private:
    friend class Thinning;

    struct Part {
      Count groups = 0;
      Duration time{};

      Duration excess_over(Duration group_time) const { return time - group_time * static_cast<double>(groups); }
    };

    Trial(unsigned stripe_bits, Duration group_time, Duration target)
        : stripe_bits_(stripe_bits), group_time_(group_time), target_(target) {}

    unsigned stripe_bits_;
    Duration group_time_;
    Duration target_;
    Part whole_;
    Part most_expensive_slice_;
  };

  /// Starts a trial for a launch of `groups` groups, in slices that aim to last `target`.
  Trial begin(Count groups, Duration target);

  /// Returns to the maximum number of stripes, after a slice has overshot badly.
  void fail();

  /// Learns from the trial of a launch that has run all its groups.
  void end(const Trial& trial);

 private:
  void back_off();

  unsigned stripe_bits_ = most_stripe_bits;
  Duration group_time_{};
  bool is_untried_ = false;  // No launch has ended since the stripes were halved.

  // A launch's *fineness* is its number of groups divided by the target time; the finer a launch, the smaller the part
  // of its range in each slice. This is the lowest fineness among the launches that led to halving the stripes. Those
  // launches say nothing about smaller parts of the range, so a much finer launch starts again from the most stripes.
  double fineness_ = 0;

  // A *setback* is a halving that had to be undone. It may have been caused by noise, so halving is tried again, but
  // after a longer wait each time.
  Count even_launches_ = 0;  // Since the last setback.
  Count launches_to_wait_ = 0;
};

}  // namespace clslice
