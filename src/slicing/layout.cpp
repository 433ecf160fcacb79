#include "slicing/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clslice {
namespace {

// One bit fewer than an id may have, so that the offset plus the slice's own size still fits in an id.
constexpr unsigned word_bits = 30;
constexpr unsigned payload_bits = 3 * word_bits;

constexpr unsigned planar_index_bits = 26;

// NVIDIA's limit on a grid's second and third dimensions.
constexpr Count most_stacked_groups = 65535;

constexpr Count low_bits(unsigned width) { return width >= 64 ? ~Count{0} : (Count{1} << width) - 1; }

unsigned bits_in(Count value) {
  unsigned bits = 0;
  for (; value != 0; value >>= 1U) ++bits;
  return bits;
}

/// Calls `visit(word, shift in the word, shift in the field, mask)` for each word that holds part of a field.
template <class Visit>
void for_each_piece(unsigned position, unsigned width, const Visit& visit) {
  for (unsigned done = 0; done < width;) {
    const unsigned shift = (position + done) % word_bits;
    const unsigned bits = std::min(width - done, word_bits - shift);
    visit((position + done) / word_bits, shift, done, low_bits(bits));
    done += bits;
  }
}

}  // namespace

// The values of the fields for a launch. The two fields that change from slice to slice get their largest values.
Layout::Values Layout::values_of(const Geometry& launch) const {
  Values values{};
  values[first] = launch.total_groups() - 1;
  values[dimensions] = launch.dimensions;
  values[half_run_bits] = launch.sampling.run_bits / 2;
  values[stripe_bits] = launch.sampling.stripe_bits;
  if (const Count columns = launch.full_groups(0); is_planar() && columns != 0 && columns >> planar_index_bits == 0) {
    // The reciprocal is rounded up, and is one bit longer than an index, so that its error never affects the quotient.
    values[reciprocal_shift] = bits_in(columns - 1);
    values[reciprocal] = divide_up(Count{1} << (planar_index_bits + values[reciprocal_shift]), columns);
  }
  for (unsigned d = 0; d < 3; ++d) {
    values[full_groups + d] = launch.full_groups(d);
    values[offset + d] = launch.offset[d];
    if (launch.short_size(d) == 0) continue;
    values[short_size + d] = launch.short_size(d);
    values[local_size + d] = launch.local[d];
    values[edges] |= 1U << d;
  }
  return values;
}

Layout Layout::general() {
  Layout layout;
  layout.fields_[first] = {0, 0, 30};
  layout.fields_[full_groups] = {0, 30, 25};
  layout.fields_[stripe_bits] = {0, 55, 3};
  layout.fields_[dimensions] = {0, 58, 2};
  layout.fields_[full_groups + 1] = {0, 60, 17};
  layout.fields_[full_groups + 2] = {0, 77, 11};
  layout.fields_[half_run_bits] = {0, 88, 2};
  return layout;
}

Layout Layout::linear() {
  Layout layout;
  layout.kind_ = Kind::linear;
  layout.fields_[first] = {0, 0, 30};
  layout.fields_[full_groups] = {0, 30, 30};
  layout.fields_[half_run_bits] = {0, 60, 2};
  layout.fields_[stripe_bits] = {0, 87, 3};
  layout.fields_[full_groups + 1] = layout.fields_[full_groups + 2] = layout.fields_[dimensions] = {1, 0, 0};
  return layout;
}

Layout Layout::planar() {
  Layout layout;
  layout.kind_ = Kind::planar;
  layout.fields_[first] = {0, 0, planar_index_bits};
  layout.fields_[reciprocal_shift] = {0, 26, 4};
  layout.fields_[reciprocal] = {0, 30, 27};
  layout.fields_[stripe_bits] = {0, 57, 3};
  layout.fields_[full_groups] = {0, 60, 13};
  layout.fields_[half_run_bits] = {0, 73, 2};
  layout.fields_[full_groups + 1] = {0, 75, 15};
  layout.fields_[full_groups + 2] = {1, 0, 0};
  layout.fields_[dimensions] = {2, 0, 0};
  return layout;
}

Layout Layout::for_launch(const Geometry& launch) {
  for (const Layout& common : {linear(), planar(), general()}) {
    if (common.fits(launch)) return common;
  }

  Layout layout;
  const Values values = layout.values_of(launch);
  for (unsigned id = 0; id < field_count; ++id) layout.fields_[id].width = bits_in(values[id]);
  layout.fields_[dimensions] = {launch.dimensions, 0, 0};
  for (unsigned d = launch.dimensions; d < 3; ++d) layout.fields_[full_groups + d] = {1, 0, 0};
  const bool may_be_sampled = launch.is_uniform() && launch.total_groups() <= low_bits(word_bits) + 1;
  layout.fields_[half_run_bits].width = may_be_sampled ? 2 : 0;
  layout.fields_[stripe_bits].width = may_be_sampled ? 3 : 0;
  layout.narrow(values);
  layout.widen(launch);

  unsigned position = 0;
  for (Field& field : layout.fields_) {
    field.position = position;
    position += field.width;
  }
  return layout;
}

unsigned Layout::used_bits() const {
  unsigned bits = 0;
  for (const Field& field : fields_) bits += field.width;
  return bits;
}

// Moves the high bits of the widest fields into their compiled-in bases until the remaining bits fit. `first` and
// `edges` vary within a launch, so they keep all their bits; together they need at most 65.
void Layout::narrow(const Values& values) {
  while (used_bits() > payload_bits) {
    unsigned widest = full_groups;
    for (unsigned id = full_groups; id < edges; ++id) {
      if (fields_[id].width > fields_[widest].width) widest = id;
    }
    Field& field = fields_[widest];
    field.base = values[widest] & ~low_bits(--field.width);
  }
}

// Gives the spare bits to the narrowest fields, so that launches of similar size arrive at the same layout.
void Layout::widen(const Geometry& launch) {
  const unsigned end = launch.is_uniform() ? short_size : edges;
  if (!launch.is_uniform() && used_bits() + 3 <= payload_bits) fields_[edges].width = launch.dimensions;
  while (used_bits() + 2 <= payload_bits) {
    unsigned narrowest = full_groups;
    for (unsigned id = full_groups; id < end; ++id) {
      const bool is_used = (id - full_groups) % 3 < launch.dimensions;
      if (is_used && fields_[id].width < fields_[narrowest].width) narrowest = id;
    }
    ++fields_[narrowest].width;
    const unsigned group_bits =
        fields_[full_groups].width + fields_[full_groups + 1].width + fields_[full_groups + 2].width;
    if (fields_[first].width < group_bits) ++fields_[first].width;
  }
}

bool Layout::fits(const Geometry& launch) const {
  const Values values = values_of(launch);
  for (unsigned id = 0; id < field_count; ++id) {
    const Field& field = fields_[id];
    if (values[id] < field.base || values[id] - field.base > low_bits(field.width)) return false;
  }
  return true;
}

bool Layout::suits(const Geometry& launch) const {
  return fits(launch) && (kind_ != Kind::other || !(linear().fits(launch) || planar().fits(launch)));
}

Geometry Layout::slice(const Geometry& launch, Count position, Count limit) const {
  const Region region = launch.region_at(position);
  Geometry slice{3, {0, 0, 0}, launch.group_size(region), launch.local};

  Values values = values_of(launch);
  values[first] = position - region.start;
  values[edges] = region.edges;
  for (unsigned id = 0; id < field_count; ++id) {
    const Count carried = values[id] - fields_[id].base;
    for_each_piece(fields_[id].position, fields_[id].width,
                   [&](unsigned word, unsigned in_word, unsigned in_field, Count mask) {
                     slice.offset[word] |= (carried >> in_field & mask) << in_word;
                   });
  }

  // The slice's groups are laid out along the first dimension in which they have full size. A corner region is a single
  // group, so any dimension will do.
  const unsigned axis = !region.is_short(0) ? 0 : !region.is_short(1) ? 1 : 2;
  const Count room = axis == 0 ? low_bits(word_bits) / launch.local[0] : most_stacked_groups;
  const Count groups = std::min({limit, room, region.size() - values[first]});
  // With a row for each stripe, groups that start one after another are neighbours in the launch too.
  const Count rows = groups % launch.sampling.round_groups() == 0 ? launch.sampling.stripes() : 1;
  slice.global[axis] *= groups / rows;
  slice.global[1] *= rows;
  return slice;
}

Layout::Values Layout::decode(const Triple& words) const {
  Values values{};
  for (unsigned id = 0; id < field_count; ++id) {
    values[id] = fields_[id].base;
    for_each_piece(fields_[id].position, fields_[id].width,
                   [&](unsigned word, unsigned in_word, unsigned in_field, Count mask) {
                     values[id] += (words[word] >> in_word & mask) << in_field;
                   });
  }
  return values;
}

std::string Layout::definitions() const {
  constexpr std::array<const char*, field_count> names = {
      "FIRST",        "FULL_GROUPS_0", "FULL_GROUPS_1", "FULL_GROUPS_2", "OFFSET_0",        "OFFSET_1",     "OFFSET_2",
      "SHORT_SIZE_0", "SHORT_SIZE_1",  "SHORT_SIZE_2",  "LOCAL_SIZE_0",  "LOCAL_SIZE_1",    "LOCAL_SIZE_2", "EDGES",
      "DIMENSIONS",   "HALF_RUN_BITS", "STRIPE_BITS",   "RECIPROCAL",    "RECIPROCAL_SHIFT"};

  // 64-bit division is slow on every GPU, and an embedded profile may have no 64-bit type at all.
  const bool is_wide = std::any_of(fields_.begin(), fields_.end(),
                                   [](const Field& field) { return (field.base | low_bits(field.width)) >> 32U != 0; });
  std::string text = fmt::format("#define CLSLICE_COUNT {}\n#define CLSLICE_IS_PLANAR {:d}\n",
                                 is_wide ? "ulong" : "uint", is_planar());
  for (unsigned id = 0; id < field_count; ++id) {
    text += fmt::format("#define CLSLICE_{} ((CLSLICE_COUNT){}u", names[id], fields_[id].base);
    for_each_piece(
        fields_[id].position, fields_[id].width, [&](unsigned word, unsigned in_word, unsigned in_field, Count mask) {
          // No other field lies above a word's top piece, so it can use a mask of all ones, which the driver's compiler
          // drops.
          if ((mask + 1) << in_word == Count{1} << word_bits) mask = low_bits(32);
          text +=
              fmt::format(" + ((CLSLICE_COUNT)((clslice_word({}) >> {}) & {}u) << {})", word, in_word, mask, in_field);
        });
    text += ")\n";
  }
  return text;
}

}  // namespace clslice
