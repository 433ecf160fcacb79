#include "slicing/geometry.hpp"

#include <algorithm>

#include "slicing/sampling.hpp"

namespace clslice {
namespace {

Region make_region(const Geometry& geometry, unsigned edges, Count start) {
  Region region{edges, start, {}};
  for (unsigned d = 0; d < 3; ++d) {
    region.groups[d] = region.is_short(d) ? geometry.groups(d) - geometry.full_groups(d) : geometry.full_groups(d);
  }
  return region;
}

Region next_region(const Geometry& geometry, const Region& region) {
  return make_region(geometry, region.edges + 1, region.start + region.size());
}

}  // namespace

Region Geometry::region_at(Count position) const {
  Region region = make_region(*this, 0, 0);
  while (position >= region.start + region.size()) region = next_region(*this, region);
  return region;
}

Count Geometry::position_of(const Triple& group) const {
  unsigned edges = 0;
  for (unsigned d = 0; d < 3; ++d) edges |= group[d] >= full_groups(d) ? 1U << d : 0;
  Region region = make_region(*this, 0, 0);
  while (region.edges != edges) region = next_region(*this, region);

  Count index = 0;
  for (unsigned d = 3; d-- > 0;) index = index * region.groups[d] + (region.is_short(d) ? 0 : group[d]);
  return sampling.is_on() ? sampled_position(index, total_groups(), sampling) : region.start + index;
}

Triple Geometry::group_size(const Region& region) const {
  Triple size = local;
  for (unsigned d = 0; d < 3; ++d) {
    if (region.is_short(d)) size[d] = short_size(d);
  }
  return size;
}

bool is_countable(const Geometry& geometry) {
  Count room = most_groups;
  for (unsigned d = 0; d < 3; ++d) room /= std::max<Count>(geometry.groups(d), 1);
  return room > 0;
}

Geometry offset_slice(const Geometry& launch, Count position, Count limit) {
  const Region region = launch.region_at(position);
  const Triple group_size = launch.group_size(region);
  Geometry slice = launch;
  Count index = position - region.start;
  for (unsigned d = 0; d < 3; ++d) {
    const Count first = index % region.groups[d];
    const Count count = std::min(limit, region.groups[d] - first);
    slice.offset[d] += (region.is_short(d) ? launch.full_groups(d) : first) * launch.local[d];
    slice.global[d] = count * group_size[d];
    index /= region.groups[d];
    // Only a box that spans this dimension can grow along the next.
    limit = count == region.groups[d] ? limit / count : 1;
  }
  return slice;
}

}  // namespace clslice
