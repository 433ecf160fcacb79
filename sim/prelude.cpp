#include "sim/prelude.hpp"

#include <string>
#include <utility>

#include "core/text.hpp"
#include "slicing/sampling.hpp"

namespace clslice::sim {
namespace {

Triple grid_position(const Geometry& enqueue, Count index) {
  return {index % enqueue.groups(0), index / enqueue.groups(0) % enqueue.groups(1),
          index / enqueue.groups(0) / enqueue.groups(1)};
}

std::string macro_name(unsigned field) {
  if (field == Layout::first) return "FIRST";
  if (field == Layout::half_run_bits) return "HALF_RUN_BITS";
  if (field == Layout::stripe_bits) return "STRIPE_BITS";
  if (field == Layout::reciprocal) return "RECIPROCAL";
  if (field == Layout::reciprocal_shift) return "RECIPROCAL_SHIFT";
  if (field == Layout::edges) return "EDGES";
  if (field == Layout::dimensions) return "DIMENSIONS";
  constexpr std::array<const char*, 4> stems = {"FULL_GROUPS_", "OFFSET_", "SHORT_SIZE_", "LOCAL_SIZE_"};
  return stems[(field - Layout::full_groups) / 3] + std::to_string((field - Layout::full_groups) % 3);
}

/// The rest of the line that defines CLSLICE_`name`.
std::string_view macro_body(std::string_view source, const std::string& name) {
  const std::string head = "#define CLSLICE_" + name + " ";
  const std::size_t at = source.find(head);
  if (at == std::string_view::npos) return {};
  source.remove_prefix(at + head.size());
  return source.substr(0, source.find('\n'));
}

std::vector<Count> numbers_in(std::string_view text) {
  std::vector<Count> numbers;
  for (const std::string& word : split(text, " ()u")) {
    if (word.front() >= '0' && word.front() <= '9') numbers.push_back(parse_count(word));
  }
  return numbers;
}

}  // namespace

Group plain_group(const Geometry& enqueue, Count index) {
  Group group{grid_position(enqueue, index), {}};
  for (unsigned d = 0; d < 3; ++d) group.first_item[d] = enqueue.offset[d] + group.id[d] * enqueue.local[d];
  return group;
}

Count place_in_slice(const Layout::Values& fields, const Geometry& enqueue, Count index) {
  const Triple real = grid_position(enqueue, index);
  const Count bits = 2 * fields[Layout::half_run_bits];
  return real[0] + (((real[0] >> bits) * (enqueue.groups(1) - 1) + real[1]) << bits) + real[2];
}

Group twin_group(const Layout::Values& fields, const Geometry& enqueue, Count index) {
  const auto is_short = [&](unsigned d) { return (fields[Layout::edges] >> d & 1U) != 0; };
  Count rest = fields[Layout::first] + place_in_slice(fields, enqueue, index);
  const Sampling sampling{static_cast<unsigned>(2 * fields[Layout::half_run_bits]),
                          static_cast<unsigned>(fields[Layout::stripe_bits])};
  if (sampling.is_on()) {
    const Count total = fields[Layout::full_groups] * fields[Layout::full_groups + 1] * fields[Layout::full_groups + 2];
    rest = sampled_index(rest, total, sampling);
  }

  Group group{};
  for (unsigned d = 0; d < 3; ++d) {
    const Count full_groups = fields[Layout::full_groups + d];
    if (is_short(d)) {
      group.id[d] = full_groups;
    } else if (d == 0 && fields[Layout::reciprocal] != 0) {
      const Count row = rest * fields[Layout::reciprocal] >> (26 + fields[Layout::reciprocal_shift]);
      group.id[d] = std::exchange(rest, row) - row * full_groups;
    } else {
      group.id[d] = d + 1 < fields[Layout::dimensions] ? rest % full_groups : rest;
      rest /= full_groups;
    }
    const Count local = is_short(d) ? fields[Layout::local_size + d] : enqueue.local[d];
    group.first_item[d] = group.id[d] * local + fields[Layout::offset + d];
  }
  return group;
}

std::optional<Macros> Macros::read(std::string_view source) {
  const std::string_view type = macro_body(source, "COUNT");
  if (type.empty()) return std::nullopt;

  Macros macros;
  macros.type_mask_ = type == "ulong" ? ~Count{0} : 0xFFFF'FFFF;
  for (unsigned field = 0; field < Layout::field_count; ++field) {
    // A base, then for each term: (word >> shift & mask) << shift.
    const std::vector<Count> numbers = numbers_in(macro_body(source, macro_name(field)));
    const auto small = [&](std::size_t at) { return static_cast<unsigned>(numbers.at(at)); };
    macros.bases_[field] = numbers.at(0);
    for (std::size_t at = 1; at < numbers.size(); at += 4) {
      macros.terms_.push_back({field, small(at), small(at + 1), numbers.at(at + 2), small(at + 3)});
    }
  }
  return macros;
}

Layout::Values Macros::evaluate(const Triple& words) const {
  Layout::Values fields = bases_;
  for (const Term& term : terms_) {
    fields[term.field] += (static_cast<std::uint32_t>(words[term.word]) >> term.right_shift & term.mask)
                          << term.left_shift;
  }
  for (Count& field : fields) field &= type_mask_;
  return fields;
}

}  // namespace clslice::sim
