#include "subject.hpp"

#include "writer.hpp"

namespace clslice::suspension {
namespace {

// For one work-item. rusticl ends loops after 65,535 iterations, and Oclgrind is slow.
constexpr unsigned kernel_iterations = 2000;
constexpr unsigned helper_iterations = 60;

constexpr const char* basics = R"(#define MIX(h, x) (rotate((h) * 2654435761u, 13u) + (uint)(x))
#define SUM(p) ((p)[0] + 3u * (p)[1] + 5u * (p)[2] + 7u * (p)[3])
#define FILL(p, x) ((p)[0] = (x), (p)[1] = (x) >> 1, (p)[2] = ~(x), (p)[3] = 3u)
#define LINEAR(id, size) (uint)((id(2) * size(1) + id(1)) * size(0) + id(0))
#define LID LINEAR(get_local_id, get_local_size)
#define GROUP LINEAR(get_group_id, get_num_groups)
#define ITEM (GROUP * ITEMS + LID)
)";

constexpr const char* loop_macros = R"(#define REPEAT(i, count) for (uint i = 0; i < (count); ++i)
#define STIR(x, count) do { REPEAT(turn, count) x = MIX(x, turn); } while (0)
)";

constexpr const char* records = R"(typedef struct { uchar tag; uint cells[4]; ulong wide; } Record;
Record record(uint x);
)";
constexpr const char* record_maker =
    "Record record(uint x) { Record r = {(uchar)x, {x, 1u, ~x, 2u}, x * 0x10001UL}; return r; }\n";

Features choose_features(Random& random) {
  Features features{};
  features.barriers = random.one_in(2);
  features.image = random.one_in(6);
  for (bool* rare : {&features.floats, &features.atomics, &features.macros}) *rare = random.one_in(3);
  for (bool* even : {&features.aggregates, &features.gotos, &features.hazards.switches}) *even = random.one_in(2);
  for (bool* common : {&features.pointers, &features.jumps, &features.side_effects}) *common = !random.one_in(3);
  features.hazards.branches_around_barriers = features.barriers && !random.one_in(3);
  features.hazards.overwrites = random.one_in(2);
  features.hazards.changes_record_parameters = features.aggregates && random.one_in(2);
  features.hazards.passes_images = features.image && !random.one_in(3);
  return features;
}

void choose_launch(Random& random, Subject& subject) {
  using Sizes = std::array<std::size_t, 3>;
  subject.dimensions = random.pick({1u, 1u, 2u, 3u});
  if (subject.dimensions == 1) {
    subject.local[0] = random.pick({1u, 3u, 4u, 5u, 8u});
    subject.groups[0] = random.between(2, 4);
  } else if (subject.dimensions == 2) {
    subject.local = random.pick<Sizes>({{2, 2, 1}, {3, 2, 1}, {1, 3, 1}});
    subject.groups = random.pick<Sizes>({{2, 2, 1}, {1, 3, 1}, {3, 2, 1}});
  } else {
    subject.local = random.pick<Sizes>({{2, 1, 2}, {1, 2, 2}, {3, 1, 1}});
    subject.groups = random.pick<Sizes>({{2, 1, 2}, {1, 2, 3}, {2, 2, 2}});
  }
  if (random.one_in(3)) {
    for (unsigned d = 0; d < subject.dimensions; ++d) subject.offset[d] = random.below(9);
  }
  subject.n = random.between(2, most_n);
  subject.m = random.next();
}

std::vector<Helper> write_helpers(Random& random, const Features& features) {
  using Kind = Helper::Kind;
  std::vector<Helper> helpers;
  const unsigned count = random.below(4);
  for (unsigned index = 0; index < count; ++index) {
    Kind kind = random.pick({Kind::pure, Kind::pure, Kind::effectful, Kind::effectful, Kind::procedure});
    if (features.barriers && index + 1 == count && random.one_in(2)) kind = Kind::collective;
    Writer writer(random, features, helpers, helper_iterations * (index + 1), count == 3 ? 3 : 6);
    helpers.push_back(writer.write_helper("f" + std::to_string(index), kind));
  }
  return helpers;
}

}  // namespace

Subject generate(std::uint64_t seed) {
  Random random(seed);
  const Features features = choose_features(random);
  Subject subject;
  subject.name = "seed_" + std::to_string(seed);
  subject.has_local_memory = features.barriers;
  subject.has_image = features.image;
  subject.hazards = features.hazards;
  choose_launch(random, subject);
  const std::vector<Helper> helpers = write_helpers(random, features);
  const int lines = 36 - 6 * static_cast<int>(helpers.size());
  const std::string kernel = Writer(random, features, helpers, kernel_iterations, lines).write_kernel(subject);

  enum class Layout { helpers_first, kernel_first, included, two_units };
  const Layout layout = random.pick({Layout::helpers_first, Layout::kernel_first, Layout::included, Layout::two_units});
  std::string common = fmt::format("#define ITEMS {}u\n{}", subject.group_items(), basics);
  if (features.macros) common += loop_macros;
  if (features.aggregates) common += records;
  std::string prototypes;
  std::string definitions = features.aggregates ? record_maker : "";
  for (const Helper& helper : helpers) {
    prototypes += helper.signature + ";\n";
    definitions += helper.signature + helper.body;
  }

  const std::string top = features.floats ? "#pragma OPENCL FP_CONTRACT OFF\n" : "";
  const std::string include = fmt::format("{}#include \"{}\"\n", top, header_name);
  const std::string main_part = (features.pointers ? "constant uint primes[4] = {2, 3, 5, 7};\n" : "") + kernel;
  if (layout == Layout::included) {
    subject.header = common + definitions;
    subject.units = {include + main_part};
  } else if (layout == Layout::two_units && !helpers.empty()) {
    subject.header = "#ifndef COMMON_H\n#define COMMON_H\n" + common + prototypes + "#endif\n";
    subject.units = {include + main_part, include + definitions};
  } else if (layout == Layout::kernel_first) {
    subject.units = {top + common + prototypes + main_part + definitions};
  } else {
    subject.units = {top + common + definitions + main_part};
  }
  return subject;
}

}  // namespace clslice::suspension
