#include "bench/long_groups.hpp"

#include <fmt/format.h>

#include <numeric>

#include "embedded/long_groups_source.hpp"

namespace clslice::bench {
namespace {

constexpr std::size_t data_words = 65537;

/// What a kernel of cl/long_groups.cl finds in `data`, for a size.
using MakeData = std::vector<cl_uint> (*)(cl_uint size);

std::vector<cl_uint> any_data(cl_uint /*size*/) {
  std::vector<cl_uint> data(data_words);
  std::iota(data.begin(), data.end(), 0);
  return data;
}

std::vector<cl_uint> one_huge_row(cl_uint size) {
  constexpr cl_uint usual_row = 16;
  constexpr std::size_t huge_row = 37;
  std::vector<cl_uint> starts(data_words);
  for (std::size_t row = 1; row < starts.size(); ++row)
    starts[row] = starts[row - 1] + (row - 1 == huge_row ? size : usual_row);
  return starts;
}

std::vector<cl_uint> steps_in_memory(cl_uint size) { return {size}; }

class LongGroups final : public Workload {
 public:
  /// The long launch follows `short_launches` short ones, which differ from it only in the contents of a buffer.
  LongGroups(const Rig& rig, cl::Kernel kernel, std::size_t items, MakeData make_data, cl_uint size,
             unsigned short_launches)
      : kernel_(std::move(kernel)),
        items_(items),
        group_items_(rig.is_gpu()
                         ? std::min<std::size_t>(256, kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(rig.device))
                         : 64),
        size_(size),
        short_launches_(short_launches),
        output_(rig.context, CL_MEM_READ_WRITE, items * sizeof(cl_uint)),
        data_(buffer_of(rig, make_data(size))),
        short_data_(buffer_of(rig, make_data(1))) {}

  void warm_up(Launcher& launcher) const override { launch(launcher, 0, short_data_); }

  void enqueue(Launcher& launcher) const override {
    for (unsigned done = 0; done < short_launches_; ++done) launch(launcher, items_, short_data_);
    launch(launcher, items_, data_);
  }

  const cl::Buffer& output() const override { return output_; }

 private:
  static cl::Buffer buffer_of(const Rig& rig, std::vector<cl_uint> words) {
    return {rig.context, CL_MEM_COPY_HOST_PTR, words.size() * sizeof(cl_uint), words.data()};
  }

  void launch(Launcher& launcher, std::size_t count, const cl::Buffer& data) const {
    launcher.launch(kernel_, items_, group_items_, {output_, static_cast<cl_uint>(count), data, size_});
  }

  cl::Kernel kernel_;
  std::size_t items_;
  std::size_t group_items_;
  cl_uint size_;
  unsigned short_launches_;
  cl::Buffer output_;
  cl::Buffer data_;
  cl::Buffer short_data_;
};

MakeTask long_groups_task(const char* name, MakeData make_data = any_data, unsigned short_launches = 0) {
  return [=](const Sizing& sizing) {
    const Rig& rig = sizing.rig;
    const cl::Kernel kernel = rig.build_kernel(embedded::long_groups_source, name);
    // They fill the device once or twice, so each group takes a good part of the run.
    const std::size_t items =
        make_data == one_huge_row ? data_words - 1 : rig.compute_units() * (rig.is_gpu() ? 2048 : 128);
    const auto make = [&](std::size_t size) {
      return std::make_unique<LongGroups>(rig, kernel, items, make_data, static_cast<cl_uint>(size), short_launches);
    };
    const std::size_t size = calibrate(rig, sizing.options, {make, 1, 100, CL_INT_MAX}, sizing.run_time);
    return Task{make(size), {}, fmt::format("{} work-items, loops of {}", items, size)};
  };
}

}  // namespace

MakeTask hash_chain_task() { return long_groups_task("hash_chain"); }
MakeTask n_body_task() { return long_groups_task("n_body"); }
MakeTask grid_stride_task() { return long_groups_task("grid_stride"); }
MakeTask path_tracer_task() { return long_groups_task("path_tracer"); }
MakeTask sparse_product_task() { return long_groups_task("sparse_product", one_huge_row); }

std::vector<Case> long_group_cases() {
  const Targets even{3, 1.25, 2};
  const Targets uneven{15, 1.25, 2};
  const Targets cpu{20, 2};
  const Duration budget{4};
  return {{"hash-chain", budget, hash_chain_task(), even, cpu},
          {"n-body", budget, n_body_task(), even, cpu},
          {"grid-stride", budget, grid_stride_task(), even, cpu},
          {"path-tracer", budget, path_tracer_task(), uneven, {}},
          {"sparse-product", budget, sparse_product_task(), uneven, {}},
          {"turns-long", budget, long_groups_task("chain_from_memory", steps_in_memory, 20), {{}, {}, 3}, {}},
          {"suspended-matmult", budget, matmult_task, {5}, {}, false, Suspend::always},
          {"sgemm-1ms", Duration(1), sgemm_task, {10}, {}}};
}

}  // namespace clslice::bench
