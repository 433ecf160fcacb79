#include "bench/waits/scenarios.hpp"

#include <fmt/format.h>

namespace clslice::bench {
namespace {

constexpr Duration long_launch(50);
constexpr Duration short_launch(1);

Scenario device_transfer(const char* name, const char* plural, TransferKind kind) {
  return {name,
          Subject::probe_wait,
          {5},
          [=](const Sizes& sizes) {
            return fmt::format("{} {} of {} MiB, then clFinish", transfers_in_a_row, plural, sizes.buffer_bytes >> 20U);
          },
          [=](const Rig& rig, const Sizes& sizes) { return transfer_activity(rig, sizes, kind); }};
}

Scenario host_transfer(const char* name, TransferKind kind) {
  return {name,
          Subject::probe_wait,
          {5},
          [=](const Sizes& sizes) { return fmt::format("a blocking {} of {} MiB", name, sizes.host_bytes >> 20U); },
          [=](const Rig& rig, const Sizes& sizes) { return transfer_activity(rig, sizes, kind); }};
}

Scenario waiting(const char* name, Duration launch_time, WaitKind wait, const char* how, const WaitTargets& targets) {
  return {name, Subject::host_cpu, targets,
          [=](const Sizes&) { return fmt::format("launches of {:g} ms, {}", launch_time.count(), how); },
          [=](const Rig& rig, const Sizes& sizes) { return launch_activity(rig, sizes, launch_time, wait); }};
}

Scenario round_trip() {
  return {"round-trip",
          Subject::added_time,
          {8},
          [](const Sizes& sizes) {
            return fmt::format("launches of {:g} ms, each followed by a read of one word", sizes.budget.count());
          },
          [](const Rig& rig, const Sizes& sizes) { return launch_activity(rig, sizes, sizes.budget, WaitKind::read); }};
}

Scenario out_of_order(const char* name, bool with_events) {
  return {name,
          Subject::growth,
          {},
          [=](const Sizes& sizes) {
            return fmt::format("{} and {} tiny launches in an out-of-order queue, {} events", sizes.tiny_launches,
                               growth_scale * sizes.tiny_launches, with_events ? "with" : "without");
          },
          [=](const Rig& rig, const Sizes& sizes) { return out_of_order_activity(rig, sizes, with_events); }};
}

Scenario addition(const char* name, bool is_prime) {
  return {name,
          Subject::added_time,
          {2, {}, {}, {}, 10},
          [=](const Sizes& sizes) {
            return fmt::format("{} launches of one addition for each of {} Mi items{}, with no local size",
                               additions_in_a_row, addition_items(sizes) >> 20U,
                               is_prime ? " in rows of a prime length" : "");
          },
          [=](const Rig& rig, const Sizes& sizes) { return addition_activity(rig, sizes, is_prime); }};
}

Scenario tiny_stream(const char* name, bool depends_on_data) {
  return {name,
          Subject::added_time,
          {},
          [=](const Sizes& sizes) {
            return fmt::format("{} tiny launches whose work {}", sizes.tiny_launches,
                               depends_on_data ? "depends on data" : "is bounded");
          },
          [=](const Rig& rig, const Sizes& sizes) { return tiny_stream_activity(rig, sizes, depends_on_data); }};
}

Scenario first_pass(const char* name, Subject subject, const char* cache, double added_ms) {
  return {name,
          subject,
          {{}, {}, {}, added_ms},
          [=](const Sizes&) {
            return fmt::format("{} tiny kernels, each for the first time, with {} cache", first_pass_kernels, cache);
          },
          [](const Rig& rig, const Sizes&) { return first_pass_activity(rig); }};
}

}  // namespace

std::vector<Scenario> all_scenarios() {
  return {
      device_transfer("copy", "copies", TransferKind::copy),
      device_transfer("fill", "fills", TransferKind::fill),
      host_transfer("read", TransferKind::read),
      host_transfer("write", TransferKind::write),
      waiting("cpu-finish", long_launch, WaitKind::finish, "each followed by clFinish", {{}, 15}),
      waiting("cpu-read", long_launch, WaitKind::read, "each followed by a blocking read", {{}, 15}),
      waiting("cpu-event", long_launch, WaitKind::event, "each followed by clWaitForEvents", {{}, {}, 15}),
      waiting("cpu-stream", short_launch, WaitKind::none, "then one clFinish", {}),
      round_trip(),
      out_of_order("out-of-order", false),
      out_of_order("out-of-order-events", true),
      addition("addition", false),
      addition("addition-prime", true),
      tiny_stream("tiny-stream", false),
      tiny_stream("data-stream", true),
      first_pass("first-pass", Subject::first_run, "an empty", 100),
      first_pass("first-pass-cached", Subject::first_run_cached, "a full", 2),
  };
}

}  // namespace clslice::bench
