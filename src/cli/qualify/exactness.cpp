#include "cli/qualify/exactness.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/qualify/subject.hpp"
#include "embedded/qualify.hpp"
#include "intake/gate_check.hpp"

namespace clslice::cli {
namespace {

using Words = std::vector<cl_uint>;

// The kernels count on the width and on the 16 items of a group.
const Geometry checked_range{2, {0, 0, 0}, {64, 8, 1}, {8, 2, 1}};
constexpr std::size_t checked_items = std::size_t{64} * 8;
constexpr std::size_t checked_bytes = checked_items * sizeof(cl_uint);

// It does not divide a row of groups, so slices start in the middle of one.
constexpr std::uint64_t groups_in_a_slice = 3;

Json judged(const Words& whole, const Words& sliced, const Subject::Seen& seen, Count least_slices) {
  const std::size_t wrong =
      std::inner_product(whole.begin(), whole.end(), sliced.begin(), std::size_t{0}, std::plus(), std::not_equal_to());
  if (wrong != 0) {
    return {{"outcome", "wrong"},
            {"detail", fmt::format("{} of {} values differ from those of the whole command", wrong, whole.size())}};
  }
  if (seen.slices < least_slices) {
    return {{"outcome", "unavailable"},
            {"detail", seen.warnings.empty() ? "clslice did not use this method" : seen.warnings.front()}};
  }
  return {{"outcome", "exact"}, {"detail", fmt::format("{} slices gave the same result", seen.slices)}};
}

/// Runs the kernel whole and then through the layer, and gives the two buffers. The second launch is still pending.
std::pair<cl_mem, cl_mem> launch_both_ways(const Subject& subject, const char* name, cl_event* event = nullptr) {
  cl_kernel kernel = subject.kernel(name);
  const std::pair buffers(subject.buffer(checked_bytes), subject.buffer(checked_bytes));
  for (cl_mem buffer : {buffers.first, buffers.second}) subject.write(buffer, Words(checked_items));
  subject.set_argument(kernel, 0, buffers.first);
  subject.launch(driver(), kernel, checked_range);
  check(driver().clFinish(subject.queue), "running a test kernel whole");
  subject.set_argument(kernel, 0, buffers.second);
  subject.launch(*subject.layer, kernel, checked_range, event);
  return buffers;
}

Json check_kernel(const DeviceInfo& device, const Options& options, const char* name) {
  Subject& subject = Subject::start(device, options, embedded::qualify);
  const auto [whole, sliced] = launch_both_ways(subject, name);
  const Words result = subject.read(sliced, checked_items);
  return judged(subject.read(whole, checked_items), result, subject.take_seen(), 2);
}

Options cut_between_groups(Options options) {
  options.max_groups = groups_in_a_slice;
  options.suspend = SuspendRules{Suspend::off};
  return options;
}

Json check_offsets(const DeviceInfo& device, const Options& given) {
  Options options = cut_between_groups(given);
  options.offset_safe = {{"by_global_id"}};
  return check_kernel(device, options, "by_global_id");
}

Json check_twins(const DeviceInfo& device, const Options& options) {
  return check_kernel(device, cut_between_groups(options), "by_group_id");
}

Json check_prelude(const DeviceInfo& device, const Options& options) {
  setenv("CLSLICE_COMPILER", "off", 1);
  return check_twins(device, options);
}

Json check_suspension(const DeviceInfo& device, const Options& given) {
  Options options = given;
  options.suspend = SuspendRules{Suspend::always};
  options.max_fuel = 2;
  Subject& subject = Subject::start(device, options, embedded::qualify);
  const auto [whole, sliced] = launch_both_ways(subject, "with_loops");
  const Words result = subject.read(sliced, checked_items);
  // Cutting between groups cannot give more slices than there are groups.
  return judged(subject.read(whole, checked_items), result, subject.take_seen(), checked_range.total_groups() + 1);
}

Json check_transfers(const DeviceInfo& device, const Options& options) {
  Subject& subject = Subject::start(device, cut_between_groups(options), embedded::qualify);
  Words words((std::size_t{1} << 20U) + 3);
  std::iota(words.begin(), words.end(), 1U);
  const std::size_t bytes = words.size() * sizeof(cl_uint);
  cl_mem from = subject.buffer(bytes);
  cl_mem to = subject.buffer(bytes);
  subject.write(from, words);
  check(subject.layer->clEnqueueCopyBuffer(subject.queue, from, to, 0, 0, bytes, 0, nullptr, nullptr), "copying");
  const Words result = subject.read(to, words.size());
  return judged(words, result, subject.take_seen(), 4);
}

/// A copy that the driver is given while a sliced launch is held must see all of that launch.
Json check_gate(const DeviceInfo& device, const Options& options) {
  Subject& subject = Subject::start(device, cut_between_groups(options), embedded::qualify);
  const GateVerdict gates = test_gates(describe_queue(subject.queue));
  cl_event event = nullptr;
  const auto [whole, sliced] = launch_both_ways(subject, "by_global_id", &event);
  cl_mem copy = subject.buffer(checked_bytes);
  check(subject.layer->clEnqueueCopyBuffer(subject.queue, sliced, copy, 0, 0, checked_bytes, 0, nullptr, nullptr),
        "copying");
  const Words result = subject.read(copy, checked_items);
  Json finding = judged(subject.read(whole, checked_items), result, subject.take_seen(), 2);
  if (finding["outcome"] != "exact") return finding;
  if (gates.gates_work) return {{"outcome", "exact"}, {"detail", "a later command waited for the sliced launch"}};
  return {{"outcome", "unavailable"},
          {"detail", fmt::format("{}, so an enqueue waits until its last slice is submitted",
                                 gates.has_run ? gates.fault : "the test of gates could not run")}};
}

}  // namespace

const std::vector<ExactnessCheck>& exactness_checks() {
  static const std::vector<ExactnessCheck> checks{{"offsets", check_offsets},     {"twins", check_twins},
                                                  {"prelude", check_prelude},     {"suspension", check_suspension},
                                                  {"transfers", check_transfers}, {"gate", check_gate}};
  return checks;
}

}  // namespace clslice::cli
