#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace clslice::suspension {

/// SplitMix64, since the standard's distributions differ between libraries. For a seed to mean the same everywhere, no
/// two operands or arguments may both draw from it: C++ leaves their order open.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint32_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<std::uint32_t>((bits ^ (bits >> 31)) >> 32);
  }

  unsigned below(unsigned count) { return next() % count; }
  unsigned between(unsigned least, unsigned most) { return least + below(most - least + 1); }
  bool one_in(unsigned count) { return below(count) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[next() % choices.size()];
  }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[next() % choices.size()];
  }

 private:
  std::uint64_t state_;
};

}  // namespace clslice::suspension
