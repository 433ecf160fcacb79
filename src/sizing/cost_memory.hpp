#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "sizing/cost_model.hpp"
#include "sizing/thinning.hpp"

namespace clslice {

/// What a launch's cost per group may depend on: its local size, and the orders of magnitude of its size, and of
/// its trip counts or its scalars.
class Signature {
 public:
  static constexpr std::size_t most_magnitudes = 48;  ///< Scalars past this many are not looked at.

  explicit Signature(const Geometry& launch);

  /// Drivers seldom tell an argument's type, so it is judged from the bits.
  void add_scalar(std::string_view bytes);

  /// Of trips or of operations. One that is not known is unlike any that is.
  void add_count(std::optional<double> count);

  Count groups() const { return groups_; }

  /// Whether a cost that has held from `from` to `to` can be trusted here.
  bool lies_in(const Signature& from, const Signature& to) const;

 private:
  friend class CostMemory;
  void add(float magnitude);

  Triple local_;
  Count groups_;
  std::size_t size_ = 0;
  std::array<float, most_magnitudes> magnitudes_{};  // In octaves.
};

/// The cost models of one kernel, each with the span of signatures over which it has held.
///
/// A launch outside every span starts cold, so a loop count that jumps cannot overshoot. If its cost then proves to be
/// a known one, that span grows to take it in, so a time step or a seed soon stops mattering.
class CostMemory {
 public:
  /// The dearest model whose span covers the launch, or null. Valid until the next call of remember().
  const CostModel* recall(const Signature& launch) const;

  void remember(const Signature& launch, const CostModel& model);

  /// That of the same span, or null. Valid for as long.
  Thinning* thinning_for(const Signature& launch);

 private:
  struct Entry {
    Signature low;
    Signature high;
    CostModel model;
    CostModel original;  // Compared against, so that a slow drift cannot stretch one span over very different costs.
    Thinning thinning;
  };

  std::optional<std::size_t> find(const Signature& launch) const;

  std::vector<Entry> entries_;  // Most recently confirmed last.
};

}  // namespace clslice
