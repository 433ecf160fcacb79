#pragma once

#include <algorithm>
#include <vector>

namespace clslice::bench {

struct Spread {
  /// `values` is not empty.
  explicit Spread(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    least = values.front();
    median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    most = values.back();
  }

  double least;
  double median;
  double most;
};

}  // namespace clslice::bench
