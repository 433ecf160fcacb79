#include "bench/processes/slice_log.hpp"

#include <algorithm>
#include <tuple>

namespace clslice::bench {

Duration time_with(std::size_t least, const std::vector<SliceLog>& logs, Interval window) {
  std::vector<std::tuple<Duration, int, std::size_t>> edges;
  for (std::size_t log = 0; log < logs.size(); ++log) {
    for (const Interval& slice : logs[log]) {
      edges.emplace_back(std::clamp(slice.start, window.start, window.end), 1, log);
      edges.emplace_back(std::clamp(slice.end, window.start, window.end), -1, log);
    }
  }
  std::sort(edges.begin(), edges.end());

  std::vector<int> running(logs.size());
  Duration total{};
  Duration last = window.start;
  for (const auto& [time, change, log] : edges) {
    const auto busy = std::count_if(running.begin(), running.end(), [](int slices) { return slices > 0; });
    if (static_cast<std::size_t>(busy) >= least) total += time - last;
    running[log] += change;
    last = time;
  }
  return total;
}

}  // namespace clslice::bench
