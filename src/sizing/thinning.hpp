#pragma once

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"
#include "slicing/sampling.hpp"

namespace clslice {

/// Learns how few stripes a launch needs, from its repeats. Each stripe parts groups that share what they read, which
/// a memory-bound kernel pays for, and one stripe spares each work-item the arithmetic of the order.
///
/// Sampling hides whether the cost is even, so that can be found only by trying fewer stripes. They are halved after
/// a launch whose slices all cost the same. A slice then holds parts of a few such slices and nothing else, which
/// bounds its overshoot, provided that its size goes by the whole range's cost and not by the last slice's.
class Thinning {
 public:
  /// One launch.
  class Trial {
   public:
    unsigned stripe_bits() const { return stripe_bits_; }

    /// The mean over the whole launch before, or zero.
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
    Part dearest_slice_;
  };

  /// For a launch of so many groups, in slices meant to last `target`.
  Trial begin(Count groups, Duration target);

  /// Goes back to the most stripes.
  void fail();

  /// Of a launch that has run all its groups.
  void end(const Trial& trial);

 private:
  void back_off();

  unsigned stripe_bits_ = most_stripe_bits;
  Duration group_time_{};
  bool is_untried_ = false;  // No launch has ended since the stripes were halved.

  // Groups over target, in the most coarsely cut of the launches that halved the stripes. They have shown nothing
  // about smaller parts of the range.
  double fineness_ = 0;

  // After a setback the stripes are halved again ever more seldom, since the cause may have been noise.
  Count even_launches_ = 0;  // Since the last setback.
  Count launches_to_wait_ = 0;
};

}  // namespace clslice
