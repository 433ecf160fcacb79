#include "sim/mali/board.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace clslice::sim {
namespace {

constexpr Count shader_cores = 4;
constexpr Count groups_per_core = 4;  // A core holds 256 work-items, and each group here has 64.

}  // namespace

Setup rk3288(MaliDriver kernel_driver) {
  Setup setup;
  Hardware& hardware = setup.hardware;
  hardware.device_name = "Mali-T760";
  hardware.compute_units = shader_cores;
  hardware.groups_per_unit = groups_per_core;
  hardware.launch_latency = Duration(0.23);
  hardware.event_latency = Duration(0.05);
  hardware.noise = 0.02;
  hardware.scaling = Hardware::Scaling{{200, 300, 400, 600}};
  if (kernel_driver == MaliDriver::kbase) {
    hardware.platform_name = "ARM Platform";
    hardware.ticks = Hardware::Ticks{};
    setup.profile = built_in_profile("rk3288");
  } else {
    hardware.platform_name = "rusticl";
    hardware.job_timeout = Duration(500);
    setup.profile = built_in_profile("panfrost-midgard");
    setup.options.suspend = SuspendRules{};
  }
  return setup;
}

Workload sgemm(Count size, double gflops) {
  constexpr Count tile = 32;
  constexpr Count items_along = 8;
  const Count global = size / tile * items_along;
  const auto wave_flops = static_cast<double>(shader_cores * groups_per_core * 2 * tile * tile * size);
  const Count scale = 2048 / size;
  return {fmt::format("SGEMM {}, {} GFLOPS", size, gflops),
          {2, {0, 0, 0}, {global, global, 1}, {items_along, items_along, 1}},
          std::chrono::duration<double, std::nano>(wave_flops / gflops),
          static_cast<unsigned>(4 * scale * scale * scale)};
}

Workload short_kernels(Duration each) {
  return {fmt::format("stream of {} kernels", to_text(each)), groups(shader_cores * groups_per_core), each,
          static_cast<unsigned>(Duration(2000) / each), 500};
}

Workload long_group() { return {"one 6 s work-group", groups(1), Duration(6000)}; }

Workload resumable_long_group() {
  return {"the same, resumable", groups(1), long_group().group_time, 1, 1, 40'000'000};
}

Workload unmarked_long_group() {
  Workload workload = resumable_long_group();
  workload.name = "the same, unmarked";
  workload.is_marked = false;
  return workload;
}

}  // namespace clslice::sim
