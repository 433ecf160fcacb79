#include "burst.hpp"

#include <fmt/core.h>

#include "faulty_driver.hpp"

namespace clslice::soak {

// It adds an odd number, so a word is zero if its item never ran, and even if it ran twice.
const char* const stir_source = R"(
  kernel void stir(global uint* words, uint start, uint before, uint rounds, uint salt, uint knows_groups) {
    uint index = 0, x = salt + get_work_dim();
    for (int d = 2; d >= 0; --d) {
      index = index * get_global_size(d) + (get_global_id(d) - get_global_offset(d));
      x = x * 31 + get_global_id(d);
      if (knows_groups) x = (x * 31 + get_group_id(d)) * 31 + get_num_groups(d);
    }
    x += words[start - 1 - index % (start - before)];
    for (uint i = 0; i < rounds; ++i) x = x * 1664525 + (x >> 13);
    words[start + index] += x | 1;
  })";

namespace {

RandomLaunch random_launch(Random& random) {
  // Few, since some drivers compile a kernel again for each.
  constexpr std::array<RandomLaunch::Sizes, 3> local_sizes{{{8, 1, 1}, {4, 2, 1}, {2, 1, 3}}};
  constexpr std::array<std::size_t, 3> most_groups{200, 16, 6};
  constexpr std::array<std::uint32_t, 4> rounds{0, 1, 8, 100};

  RandomLaunch launch;
  launch.dimensions = 1 + static_cast<unsigned>(pick(random, 3));
  launch.local = local_sizes[launch.dimensions - 1];
  launch.has_local_size = !one_in(random, 8);
  // The layer batches only launches that it has seen before, and found short.
  const bool is_familiar = one_in(random, 2);
  const bool has_offset = one_in(random, 4);
  for (unsigned d = 0; d < launch.dimensions; ++d) {
    launch.global[d] = launch.local[d] * (is_familiar ? 2 : 1 + pick(random, most_groups[launch.dimensions - 1]));
    if (has_offset) launch.offset[d] = pick(random, 1000);
  }
  launch.rounds = is_familiar ? 1 : rounds[pick(random, rounds.size())];
  launch.salt = is_familiar ? 0 : static_cast<std::uint32_t>(random());
  return launch;
}

}  // namespace

Burst::Burst(Random& random) : launches(1 + pick(random, 8)), words(1) {
  std::uint32_t before = 0;
  for (RandomLaunch& launch : launches) {
    launch = random_launch(random);
    launch.before = before;
    launch.start = before = static_cast<std::uint32_t>(words.size());
    words.resize(words.size() + launch.items());
  }
}

void Burst::verify(const RandomLaunch& launch,
                   const std::function<GroupStatus(const RandomLaunch::Sizes&)>& claimed) const {
  for (std::size_t index = 0; index < launch.items(); ++index) {
    const RandomLaunch::Sizes id{index % launch.global[0], index / launch.global[0] % launch.global[1],
                                 index / launch.global[0] / launch.global[1]};
    RandomLaunch::Sizes group{};
    std::uint32_t x = launch.salt + launch.dimensions;
    const auto mix_in = [&x](std::size_t value) { x = x * 31 + static_cast<std::uint32_t>(value); };
    for (std::size_t d = 3; d-- > 0;) {
      group[d] = id[d] / launch.local[d];
      mix_in(id[d] + launch.offset[d]);
      if (!launch.has_local_size) continue;
      mix_in(group[d]);
      mix_in(launch.global[d] / launch.local[d]);
    }
    x += words[launch.start - 1 - index % (launch.start - launch.before)];
    for (std::uint32_t i = 0; i < launch.rounds; ++i) x = x * 1664525 + (x >> 13U);

    const std::uint32_t word = words[launch.start + index];
    const GroupStatus status = claimed(group);
    if (word == 0 ? status != GroupStatus::finished : word == (x | 1U) && status != GroupStatus::not_run) continue;
    constexpr std::array<const char*, 3> claims{"has not run", "has finished", "may have run"};
    give_up(fmt::format("item {} of a launch of {} x {} x {} {}, and its word is {} where a run gives {}", index,
                        launch.global[0], launch.global[1], launch.global[2], claims[static_cast<std::size_t>(status)],
                        word, x | 1U));
  }
}

}  // namespace clslice::soak
