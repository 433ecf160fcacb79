#include "sim/resuming.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "core/text.hpp"
#include "driver/arguments.hpp"

namespace clslice::sim {
namespace {

constexpr Count kept_bytes_per_item = 16;
constexpr Duration prefix_time = std::chrono::microseconds(1);  // The time of the code that runs again in every slice.

/// One group's part of a slice.
struct GroupPass {
  GroupPass(const Dispatch& dispatch, Count index)
      : all_iterations(dispatch.kernel->code.iterations(dispatch.group(index))) {
    const auto numbers = from_bytes<cl_uint8>(dispatch.arguments.at(1 + dispatch.kernel->code.scalars + 2));
    const Count place = place_in_slice(*dispatch.fields, dispatch.range, index);
    items = numbers.s[5];
    bytes = 4 + (4 + kept_bytes_per_item) * items;
    has_room = bytes <= numbers.s[4];
    slot = (numbers.s[2] + place) % numbers.s[3];
    if (!has_room) return;
    if ((slot + 1) * numbers.s[4] > dispatch.slots->size) throw std::logic_error("a slot lies outside its buffer");

    const auto kept = dispatch.slots->iterations_done.find(slot);
    if (place < numbers.s[1] && kept == dispatch.slots->iterations_done.end()) return;
    before = place < numbers.s[1] ? kept->second : 0;
    iterations = std::min<Count>(numbers.s[0], all_iterations - before);
  }

  Count all_iterations;
  Count items = 0;
  Count bytes = 0;
  Count slot = 0;
  bool has_room = false;
  Count before = 0;
  std::optional<Count> iterations;  // Empty if it leaves at CLSLICE_RESUME.
};

}  // namespace

bool is_resuming(const Kernel& kernel) {
  return kernel.code.iterations && contains(kernel.program->text, "#define CLSLICE_RESUMABLE ,");
}

Duration cost_of_pass(const Dispatch& dispatch, Count index) {
  const GroupPass pass(dispatch, index);
  const double part =
      static_cast<double>(pass.iterations.value_or(0)) / static_cast<double>(std::max<Count>(pass.all_iterations, 1));
  const Duration state_time = pass.iterations ? dispatch.kernel->code.state_time : Duration{};
  return prefix_time + state_time + dispatch.kernel->code.cost(dispatch.group(index), dispatch.arguments) * part;
}

bool end_pass(const Dispatch& dispatch, Count index) {
  const GroupPass pass(dispatch, index);
  std::vector<cl_uint>& report = dispatch.report->words;
  if (!pass.has_room) report[0] = static_cast<cl_uint>(pass.bytes);
  if (!pass.iterations) return false;
  if (pass.before + *pass.iterations == pass.all_iterations) {
    dispatch.slots->iterations_done.erase(pass.slot);
    return true;
  }
  dispatch.slots->iterations_done[pass.slot] = pass.before + *pass.iterations;
  report.at(static_cast<std::size_t>(1 + pass.slot)) += static_cast<cl_uint>(pass.items);
  return false;
}

}  // namespace clslice::sim
