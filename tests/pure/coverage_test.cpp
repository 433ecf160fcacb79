// Slices cover any launch exactly once, by a twin's layout and by plain offsets.
#include <map>
#include <set>

#include "program/program.hpp"
#include "property.hpp"
#include "sim/prelude.hpp"
#include "slicing/layout.hpp"
#include "slicing/sampling.hpp"

namespace clslice {
namespace {

/// `most_along` bounds the groups in each dimension, and `most_id` the global ids.
Geometry draw_launch(Count most_along, Count most_id, Count most_dimensions = 3) {
  Geometry launch{static_cast<unsigned>(draw(1, most_dimensions))};
  const bool has_offset = draw(0, 1) == 1;
  const bool has_edges = draw(0, 1) == 1;
  Count items_left = 1024;
  Count groups_left = most_groups;
  for (unsigned d = 0; d < launch.dimensions; ++d) {
    launch.local[d] = draw_magnitude(items_left);
    const Count count = draw_magnitude(std::min({most_along, groups_left, most_id / launch.local[d]}));
    launch.global[d] = count * launch.local[d] - (has_edges ? draw(0, launch.local[d] - 1) : 0);
    if (has_offset) launch.offset[d] = draw_magnitude(most_id - launch.global[d] + 1) - 1;
    items_left /= launch.local[d];
    groups_left /= count;
  }
  return launch;
}

Sampling draw_sampling(unsigned run_bits) { return {run_bits, static_cast<unsigned>(draw(0, most_stripe_bits))}; }

constexpr Count most_host_id = (Count{1} << 63U) - 1;

Triple size_of_group(const Geometry& range, const Triple& id) {
  Triple size{};
  for (unsigned d = 0; d < 3; ++d) size[d] = std::min(range.local[d], range.global[d] - id[d] * range.local[d]);
  return size;
}

/// A group as the work-items that it really has: the global id of the first, and how many along each dimension.
using Box = std::pair<Triple, Triple>;

Box box_of(const Geometry& range, const sim::Group& group) {
  return {group.first_item, size_of_group(range, group.id)};
}

Box twin_box(const Layout& layout, const Geometry& slice, Count index) {
  return {sim::twin_group(layout.decode(slice.offset), slice, index).first_item,
          size_of_group(slice, sim::plain_group(slice, index).id)};
}

Box offset_box(const Geometry& slice, Count index) { return box_of(slice, sim::plain_group(slice, index)); }

void expect_small_ids(const Geometry& slice) {
  for (unsigned d = 0; d < 3; ++d) EXPECT_LT(slice.offset[d] + slice.global[d], id_limit);
}

/// Cuts the whole launch at random, and compares the items run with those of the launch run whole.
template <class Cut, class BoxOf>
void expect_exact_cover(const Geometry& launch, const Cut& cut, const BoxOf& box_in_slice) {
  std::multiset<Box> whole;
  for (Count index = 0; index < launch.total_groups(); ++index) whole.insert(offset_box(launch, index));

  const std::array<Count, 3> limits = {draw_magnitude(400), draw_magnitude(400), draw_magnitude(400)};
  std::multiset<Box> sliced;
  for (std::size_t turn = 0; sliced.size() < whole.size(); ++turn) {
    const Count limit = limits[turn % limits.size()];
    const Geometry slice = cut(sliced.size(), limit);
    ASSERT_GE(slice.total_groups(), 1U);
    ASSERT_LE(slice.total_groups(), limit);
    expect_small_ids(slice);
    for (Count index = 0; index < slice.total_groups(); ++index) sliced.insert(box_in_slice(slice, index));
  }
  EXPECT_TRUE(sliced == whole);
}

/// For launches too large to list: `box` is a group of the launch, and the one at `position`. Since no two groups
/// have one position, slices that pass this at every position cover the launch once.
void expect_group_at(const Geometry& launch, Count position, const Box& box) {
  Triple id{};
  for (unsigned d = 0; d < 3; ++d) {
    ASSERT_EQ((box.first[d] - launch.offset[d]) % launch.local[d], 0U);
    id[d] = (box.first[d] - launch.offset[d]) / launch.local[d];
    ASSERT_LT(id[d], launch.groups(d));
  }
  EXPECT_EQ(box.second, size_of_group(launch, id));
  EXPECT_EQ(launch.position_of(id), position);
}

/// Near either end, which is where the edges are, or anywhere.
Count draw_position(const Geometry& launch) {
  const Count distance = draw_magnitude(launch.total_groups());
  return draw(0, 1) == 0 ? distance - 1 : launch.total_groups() - distance;
}

TEST(Coverage, TwinSlicesRunEachItemOnce) {
  for_all(400, [] {
    const Geometry launch = draw_launch(9, most_host_id);
    const Layout layout = Layout::for_launch(launch);
    expect_exact_cover(
        launch, [&](Count position, Count limit) { return layout.slice(launch, position, limit); },
        [&](const Geometry& slice, Count index) { return twin_box(layout, slice, index); });
  });
}

TEST(Coverage, SampledSlicesRunEachItemOnce) {
  for_all(30, [] {
    const Geometry launch{2, {draw(0, 1) * 5, 0, 0}, {4 * draw(30, 90), draw(18, 40), 1}, {4, 1, 1}, draw_sampling(2)};
    const Layout layout = Layout::for_launch(launch);
    const Count most = draw(0, 1) == 0 ? draw(1, 2) * launch.sampling.round_groups() : draw_magnitude(700);
    std::set<Count> positions;
    while (positions.size() < launch.total_groups()) {
      const Count first = positions.size();
      const Geometry slice = layout.slice(launch, first, most);
      for (Count index = 0; index < slice.total_groups(); ++index) {
        positions.insert(launch.position_of(sim::twin_group(layout.decode(slice.offset), slice, index).id));
      }
      ASSERT_EQ(positions.size(), first + slice.total_groups());
      ASSERT_EQ(*positions.rbegin(), positions.size() - 1);
    }
  });
}

TEST(Coverage, ASampledPositionIsFoundAgain) {
  for_all(2000, [] {
    const Sampling sampling = draw_sampling(draw(0, 1) == 0 ? 2 : 4);
    const Count round = sampling.round_groups();
    const Count total = round + draw_magnitude((Count{1} << 30U) - round);
    const Count position = draw(0, 1) == 0 ? draw(0, total - 1) : total - draw(1, round);
    ASSERT_LT(sampled_index(position, total, sampling), total);
    EXPECT_EQ(sampled_position(sampled_index(position, total, sampling), total, sampling), position);
  });
}

TEST(Sampling, NoWidthOfPictureLinesTheStripesUp) {
  const Sampling sampling{4, most_stripe_bits};
  for (Count width = 500; width < 2500; ++width) {
    std::array<Count, 8> stripes_in_band{};
    for (Count stripe = 0; stripe < sampling.stripes(); ++stripe) {
      const Count column = sampled_index(stripe << sampling.run_bits, width * width, sampling) % width;
      ++stripes_in_band.at(static_cast<std::size_t>(column * 8 / width));
    }
    ASSERT_LE(*std::max_element(stripes_in_band.begin(), stripes_in_band.end()), sampling.stripes() * 5 / 16) << width;
  }
}

TEST(Coverage, ThePlanarLayoutDividesExactlyAtTheEndOfEveryLastRow) {
  for (Count columns = 1; columns < 8192; ++columns) {
    const Geometry launch{2, {}, {columns, std::min<Count>((Count{1} << 26U) / columns, 32767), 1}};
    ASSERT_TRUE(Layout::planar().fits(launch));
    const Geometry slice = Layout::planar().slice(launch, launch.total_groups() - 1, 1);
    ASSERT_EQ(sim::twin_group(Layout::planar().decode(slice.offset), slice, 0).id,
              (Triple{columns - 1, launch.global[1] - 1, 0}));
  }
}

TEST(Coverage, OffsetSlicesRunEachItemOnce) {
  for_all(400, [] {
    const Geometry launch = draw_launch(9, id_limit - 1);
    expect_exact_cover(
        launch, [&](Count position, Count limit) { return offset_slice(launch, position, limit); }, offset_box);
  });
}

TEST(Coverage, TwinSlicesOfHugeLaunchesHoldConsecutiveGroups) {
  int huge_launches = 0;
  for_all(2000, [&] {
    const Geometry launch = draw_launch(most_groups, most_host_id);
    const Layout layout = Layout::for_launch(launch);
    ASSERT_TRUE(layout.fits(launch));
    huge_launches += launch.total_groups() > id_limit ? 1 : 0;

    const Count position = draw_position(launch);
    const Count limit = draw_magnitude(most_groups);
    const Geometry slice = layout.slice(launch, position, limit);
    const Count count = slice.total_groups();
    ASSERT_GE(count, 1U);
    ASSERT_LE(count, std::min(limit, launch.total_groups() - position));
    expect_small_ids(slice);
    EXPECT_LE(std::max(slice.groups(1), slice.groups(2)), 65535U);
    for (const Count index : {Count{0}, draw(0, count - 1), count - 1}) {
      expect_group_at(launch, position + index, twin_box(layout, slice, index));
    }
  });
  EXPECT_GT(huge_launches, 500);
}

TEST(Coverage, OffsetSlicesOfHugeLaunchesHoldConsecutiveGroups) {
  for_all(1000, [] {
    const Geometry launch = draw_launch(most_groups, id_limit - 1);
    const Count position = draw_position(launch);
    const Count limit = draw_magnitude(most_groups);
    const Geometry slice = offset_slice(launch, position, limit);
    const Count count = slice.total_groups();
    ASSERT_GE(count, 1U);
    ASSERT_LE(count, limit);
    EXPECT_EQ(slice.dimensions, launch.dimensions);
    expect_small_ids(slice);
    for (const Count index : {Count{0}, draw(0, count - 1), count - 1}) {
      expect_group_at(launch, position + index, offset_box(slice, index));
    }
  });
}

TEST(Coverage, ATwinReadsTheWholeLaunchFromItsMacros) {
  for_all(500, [] {
    const Geometry launch = draw_launch(most_groups, most_host_id);
    const Layout layout = Layout::for_launch(launch);
    const Triple words = layout.slice(launch, draw_position(launch), 1).offset;
    const Layout::Values fields = sim::Macros::read(layout.definitions()).value().evaluate(words);
    EXPECT_EQ(fields, layout.decode(words));
    EXPECT_EQ(fields[Layout::dimensions], launch.dimensions);
    for (unsigned d = 0; d < 3; ++d) {
      EXPECT_EQ(fields[Layout::offset + d], launch.offset[d]);
      EXPECT_EQ(fields[Layout::full_groups + d] * launch.local[d] + fields[Layout::short_size + d], launch.global[d]);
    }
  });
}

TEST(Coverage, ALayoutServesAnyOtherLaunchThatFits) {
  int fitting = 0;
  for_all(1500, [&] {
    const Layout layout = Layout::for_launch(draw_launch(1000, 100'000));
    const Geometry launch = draw_launch(1000, 100'000);
    if (!layout.fits(launch)) return;
    ++fitting;
    const Count position = draw_position(launch);
    expect_group_at(launch, position, twin_box(layout, layout.slice(launch, position, 1), 0));
  });
  EXPECT_GT(fitting, 100);
}

TEST(Geometry, CountsUpToItsLimitWithoutOverflow) {
  const Count side = Count{1} << 31U;
  EXPECT_TRUE(is_countable({2, {0, 0, 0}, {side, side, 1}}));
  EXPECT_FALSE(is_countable({2, {0, 0, 0}, {side, side + 1, 1}}));
  EXPECT_FALSE(is_countable({3, {0, 0, 0}, {side * 2, side * 2, side * 2}}));  // The product wraps to 0.
}

/// How many twins a program builds for 200 launches, each taking the first layout that suits it.
std::size_t layouts_for(const std::function<Geometry(Count)>& shape) {
  std::vector<Layout> layouts;
  for (Count i = 1; i <= 200; ++i) {
    const Geometry launch = shape(i);
    const auto suits = [&](const Layout& layout) { return layout.suits(launch); };
    if (std::none_of(layouts.begin(), layouts.end(), suits)) layouts.push_back(Layout::for_launch(launch));
  }
  return layouts.size();
}

TEST(Layouts, PlainShapesShareOneForEachNumberOfDimensions) {
  EXPECT_EQ(layouts_for([](Count i) {
              const auto dimensions = static_cast<unsigned>(1 + i % 3);
              return Geometry{
                  dimensions, {0, 0, 0}, {i * 256, dimensions > 1 ? i * 4 : 1, dimensions > 2 ? i : 1}, {16, 1, 1}};
            }),
            3U);
}

TEST(Layouts, OffsetsAndEdgesThatChangeNeedFew) {
  const std::map<std::string, std::function<Geometry(Count)>> programs = {
      {"a moving window",
       [](Count i) {
         return Geometry{1, {i * 10'000'000, 0, 0}, {1 << 20, 1, 1}, {64, 1, 1}};
       }},
      {"tiles",
       [](Count i) {
         return Geometry{2, {i % 16 * 512, i / 16 * 512, 0}, {512, 512, 1}, {16, 16, 1}};
       }},
      {"a shrinking corner",
       [](Count i) {
         return Geometry{2, {i * 32, i * 32, 0}, {8192 - i * 32, 8192 - i * 32, 1}, {16, 16, 1}};
       }},
      {"ragged lines",
       [](Count i) {
         return Geometry{1, {0, 0, 0}, {i * 100'003, 1, 1}, {256, 1, 1}};
       }},
      {"ragged images",
       [](Count i) {
         return Geometry{2, {0, 0, 0}, {i * 19 + 1, i * 11 + 3, 1}, {16, 8, 1}};
       }},
      {"slabs",
       [](Count i) {
         return Geometry{3, {1, 1, i}, {256, 256, 4 * i}, {8, 8, 4}};
       }},
      {"ragged volumes",
       [](Count i) {
         return Geometry{3, {0, 0, 0}, {i * 3, i * 2, i}, {8, 8, 4}};
       }},
  };
  for (const auto& [name, shape] : programs) EXPECT_LE(layouts_for(shape), 4U) << name;
}

// In three dimensions, offsets and edges together can fill all the bits, and a random mix of those does not fit.
TEST(Layouts, AMixOfLinesAndPlanesStaysWithinAProgramsTwins) {
  for_all(10, [] { EXPECT_LE(layouts_for([](Count) { return draw_launch(64, 4096, 2); }), Program::most_twins); });
}

}  // namespace
}  // namespace clslice
