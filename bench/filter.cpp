#include "bench/filter.hpp"

#include <algorithm>
#include <cmath>

#include "bench/rounding.hpp"
#include "embedded/filter_source.hpp"

namespace clslice::bench {
namespace {

constexpr std::size_t filter_group_width = 32;
constexpr std::size_t largest_image_edge = 16384;

}  // namespace

Filter::Filter(const Rig& rig, const Options& options, Duration launch_time)
    : blur_(rig.build_kernel(embedded::filter_source, "blur")), paint_(blur_.getInfo<CL_KERNEL_PROGRAM>(), "paint") {
  const std::size_t most_items = blur_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device);
  group_ = {filter_group_width, most_items >= 8 * filter_group_width ? 8U : 1U};

  // With room to spare on a device that shares the host's memory.
  const double pixels = static_cast<double>(rig.largest_buffer(16)) / sizeof(cl_float4);
  const std::size_t largest = std::min(static_cast<std::size_t>(std::sqrt(pixels)), largest_image_edge) /
                              filter_group_width * filter_group_width;
  const auto make = [&](std::size_t edge) {
    auto trial = std::make_unique<Filter>(*this);
    trial->resize(rig, edge);
    return trial;
  };
  resize(rig, calibrate(rig, options, {make, 2, 8 * filter_group_width, largest, Route::layer}, launch_time));
}

void Filter::resize(const Rig& rig, std::size_t edge) {
  edge_ = round_up(edge, filter_group_width);
  in_ = cl::Buffer(rig.context, CL_MEM_READ_WRITE, edge_ * edge_ * sizeof(cl_float4));
  out_ = cl::Buffer(rig.context, CL_MEM_READ_WRITE, edge_ * edge_ * sizeof(cl_float4));
  WholeLauncher launcher(rig);
  launcher.launch(paint_, {edge_, edge_}, group_, {static_cast<cl_uint>(edge_), in_});
  launcher.finish();
}

void Filter::enqueue(Launcher& launcher) const {
  launcher.launch(blur_, {edge_, edge_}, group_, {static_cast<cl_uint>(edge_), in_, out_});
}

}  // namespace clslice::bench
