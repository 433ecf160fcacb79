#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "sizing/cost_model.hpp"
#include "sizing/thinning.hpp"

namespace clslice {

/// What a launch's cost per group may depend on: its local size, and the orders of magnitude of its number of groups
/// and of its trip counts or scalar arguments.
class Signature {
 public:
  static constexpr std::size_t most_magnitudes = 48;  ///< Scalars past this many are not looked at.

  explicit Signature(const Geometry& launch);

  /// Drivers seldom tell an argument's type, so it is judged from the bits.
  void add_scalar(std::string_view bytes);

  /// Adds a count of trips or of operations. An unknown count matches no known count.
  void add_count(std::optional<double> count);

  Count groups() const { return groups_; }

  /// Whether a cost that has held for the signatures from `from` to `to` can be trusted for this one.
  bool lies_in(const Signature& from, const Signature& to) const;

 private:
  friend class CostMemory;
  void add(float magnitude);

  Triple local_;
  Count groups_;
  std::size_t size_ = 0;
  std::array<float, most_magnitudes> magnitudes_{};  // In octaves.
};

/// The cost models of one kernel, each with the span of signatures over which it has been accurate.
///
/// A launch outside every span starts with no model, so a loop count that suddenly rises cannot cause an overshoot. If
/// its cost then turns out to match a known model, that model's span grows to include it. So arguments that do not
/// affect the cost, such as a time step or a seed, soon stop mattering.
class CostMemory {
 public:
  /// The most expensive model whose span covers the launch, or null. Valid until the next call of remember().
  const CostModel* recall(const Signature& launch) const;

  void remember(const Signature& launch, const CostModel& model);

  /// The Thinning of the span that recall() chooses, or null. Valid until the next call of remember().
  Thinning* thinning_for(const Signature& launch);

 private:
  struct Entry {
    Signature low;
    Signature high;
    CostModel model;

    // New costs are compared with this one, so that a slow drift cannot stretch one span over very different costs.
    CostModel original;

    Thinning thinning;
  };

  std::optional<std::size_t> find(const Signature& launch) const;

  std::vector<Entry> entries_;  // Most recently confirmed last.
};

}  // namespace clslice
