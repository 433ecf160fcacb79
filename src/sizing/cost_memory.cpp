#include "sizing/cost_memory.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clslice {
namespace {

constexpr std::size_t most_entries = 16;
constexpr double same_cost_ratio = 1.5;
constexpr Duration timing_noise = std::chrono::microseconds(30);

// How far beyond its ends a span is trusted, in octaves (factors of two). A span that is already wide is trusted
// further.
constexpr float least_reach = 0.5F;
constexpr float most_reach = 2.0F;

// The most octaves by which two launches' sizes may differ and still share a span. A far smaller launch is mostly fixed
// cost, so if its cost agrees with a large one's, that is chance.
constexpr float like_size = 3.0F;

// Bits that read as a floating-point number of ordinary size probably are one. Such magnitudes are kept in a separate
// range from those of integers.
constexpr double most_real_octaves = 40;
constexpr float real_origin = 200;

template <class T>
T read_as(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

std::optional<float> real_magnitude(double value) {
  if (!std::isnormal(value)) return std::nullopt;
  const double octaves = std::log2(std::abs(value));
  if (std::abs(octaves) > most_real_octaves) return std::nullopt;
  return real_origin + static_cast<float>(octaves);
}

float count_magnitude(Count count) { return std::log2(static_cast<float>(count) + 1); }

}  // namespace

Signature::Signature(const Geometry& launch) : local_(launch.local), groups_(launch.total_groups()) {
  // In a grid-stride loop, fewer groups means more work for each.
  add(count_magnitude(groups_));
}

void Signature::add(float magnitude) {
  if (size_ < most_magnitudes) magnitudes_[size_++] = magnitude;
}

void Signature::add_count(std::optional<double> count) {
  add(count ? static_cast<float>(std::log2(std::max(*count, 0.0) + 1)) : -real_origin);
}

void Signature::add_scalar(std::string_view bytes) {
  if (bytes.size() == sizeof(double)) {
    if (const auto magnitude = real_magnitude(read_as<double>(bytes))) {
      add(0);  // An eight-byte scalar always fills two places, so that later arguments keep theirs.
      add(*magnitude);
      return;
    }
  }
  for (std::size_t at = 0; at < bytes.size() && size_ < most_magnitudes; at += sizeof(float)) {
    const std::string_view word = bytes.substr(at, sizeof(float));
    add(real_magnitude(read_as<float>(word)).value_or(count_magnitude(read_as<std::uint32_t>(word))));
  }
}

bool Signature::lies_in(const Signature& from, const Signature& to) const {
  if (from.local_ != local_) return false;
  for (std::size_t i = 0; i < size_; ++i) {
    const float low = from.magnitudes_[i];
    const float high = to.magnitudes_[i];
    const float reach = std::clamp((high - low) / 2, least_reach, most_reach);
    if (magnitudes_[i] < low - reach || magnitudes_[i] > high + reach) return false;
  }
  return true;
}

std::optional<std::size_t> CostMemory::find(const Signature& launch) const {
  const auto cost_by = [&](std::size_t index) { return entries_[index].model.predict(launch.groups_); };
  std::optional<std::size_t> most_expensive;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (!launch.lies_in(entries_[index].low, entries_[index].high)) continue;
    if (!most_expensive || cost_by(index) > cost_by(*most_expensive)) most_expensive = index;
  }
  return most_expensive;
}

const CostModel* CostMemory::recall(const Signature& launch) const {
  const std::optional<std::size_t> found = find(launch);
  return found ? &entries_[*found].model : nullptr;
}

Thinning* CostMemory::thinning_for(const Signature& launch) {
  const std::optional<std::size_t> found = find(launch);
  return found ? &entries_[*found].thinning : nullptr;
}

void CostMemory::remember(const Signature& launch, const CostModel& model) {
  const Duration cost = model.predict(launch.groups_);
  // The Thinning is kept even if the cost has changed, since fewer stripes may be what changed it.
  const Thinning* thinning = thinning_for(launch);
  Entry confirmed{launch, launch, model, model, thinning != nullptr ? *thinning : Thinning{}};
  bool is_merged = false;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const bool is_covered = launch.lies_in(entry->low, entry->high);
    const Duration expected = entry->original.predict(launch.groups_);
    const Duration tolerance = std::min(cost, expected) * same_cost_ratio + (is_covered ? timing_noise : Duration{});
    const float size = launch.magnitudes_[0];
    const bool is_of_like_size =
        size >= entry->low.magnitudes_[0] - like_size && size <= entry->high.magnitudes_[0] + like_size;
    const bool agrees =
        !is_merged && is_of_like_size && entry->low.local_ == launch.local_ && std::max(cost, expected) <= tolerance;
    if (agrees) {
      confirmed.original = entry->original;
      for (std::size_t i = 0; i < launch.size_; ++i) {
        confirmed.low.magnitudes_[i] = std::min(entry->low.magnitudes_[i], launch.magnitudes_[i]);
        confirmed.high.magnitudes_[i] = std::max(entry->high.magnitudes_[i], launch.magnitudes_[i]);
      }
      is_merged = true;
    }
    // An entry that covered this launch but predicted a different cost was wrong, and is dropped.
    entry = agrees || is_covered ? entries_.erase(entry) : entry + 1;
  }
  if (entries_.size() == most_entries) entries_.erase(entries_.begin());
  entries_.push_back(confirmed);
}

}  // namespace clslice
