#include <algorithm>
#include <utility>
#include <vector>

#include "bench/waits/activity.hpp"
#include "embedded/waits_source.hpp"

namespace clslice::bench {
namespace {

struct Sequence {
  cl_uint first;
  cl_uint step;
};

// The step is odd, so a block that arrives at the wrong offset shows.
constexpr cl_uint scrambling_step = 2654435761U;

class TransferActivity final : public Activity {
 public:
  TransferActivity(const Rig& rig, const Sizes& sizes, TransferKind kind)
      : rig_(rig),
        kind_(kind),
        words_(static_cast<std::size_t>((uses_host() ? sizes.host_bytes : sizes.buffer_bytes) / sizeof(cl_uint))),
        number_(rig.build_kernel(embedded::waits_source, "number")),
        compare_(rig.build_kernel(embedded::waits_source, "compare")),
        host_(uses_host() ? words_ : 0) {
    if (kind == TransferKind::copy || kind == TransferKind::read) source_ = {rig.context, CL_MEM_READ_WRITE, bytes()};
    if (kind != TransferKind::read) target_ = {rig.context, CL_MEM_READ_WRITE, bytes()};
    if (kind == TransferKind::fill) expected_.step = 0;
    if (kind != TransferKind::write) return;
    cl_uint next = expected_.first;
    for (cl_uint& word : host_) word = std::exchange(next, next + expected_.step);
  }

  void prepare() override {
    // Clearing the host's memory would take as long as the run, so each read gets new values instead.
    if (kind_ != TransferKind::write) ++expected_.first;
    if (source_() != nullptr) run_over(number_, source_, expected_);
    if (target_() != nullptr) run_over(number_, target_, {0, 0});
  }

  void run(unsigned /*scale*/) override {
    const cl::CommandQueue& queue = rig_.sliced_queue;
    if (kind_ == TransferKind::read) queue.enqueueReadBuffer(source_, CL_TRUE, 0, bytes(), host_.data());
    if (kind_ == TransferKind::write) queue.enqueueWriteBuffer(target_, CL_TRUE, 0, bytes(), host_.data());
    // NVIDIA's driver cannot fill past the first 2^31 repeats of a pattern, so the pattern is four words.
    const cl_uint4 pattern{{expected_.first, expected_.first, expected_.first, expected_.first}};
    for (unsigned i = 0; i < transfers_in_a_row; ++i) {
      if (kind_ == TransferKind::copy) queue.enqueueCopyBuffer(source_, target_, 0, 0, bytes());
      if (kind_ == TransferKind::fill) queue.enqueueFillBuffer(target_, pattern, 0, bytes());
    }
    queue.finish();
  }

  bool is_result_exact() override { return kind_ == TransferKind::read ? is_host_exact() : is_target_exact(); }

 private:
  bool uses_host() const { return kind_ == TransferKind::read || kind_ == TransferKind::write; }
  std::size_t bytes() const { return words_ * sizeof(cl_uint); }

  void run_over(cl::Kernel& kernel, const cl::Buffer& buffer, Sequence sequence) const {
    // A CPU runs one item after another, so there each should touch one word, or its stride would defeat the cache.
    constexpr std::size_t most_items_on_gpu = 1U << 20;
    kernel.setArg(0, buffer);
    kernel.setArg(1, cl_ulong{words_});
    kernel.setArg(2, sequence.first);
    kernel.setArg(3, sequence.step);
    rig_.whole_queue.enqueueNDRangeKernel(kernel, cl::NullRange,
                                          rig_.is_gpu() ? std::min(words_, most_items_on_gpu) : words_);
    rig_.whole_queue.finish();
  }

  bool is_host_exact() const {
    cl_uint differing_bits = 0;
    cl_uint next = expected_.first;
    for (const cl_uint word : host_) differing_bits |= word ^ std::exchange(next, next + expected_.step);
    return differing_bits == 0;
  }

  bool is_target_exact() {
    cl_uint differs = 0;
    const cl::Buffer flag(rig_.context, CL_MEM_COPY_HOST_PTR, sizeof differs, &differs);
    compare_.setArg(4, flag);
    run_over(compare_, target_, expected_);
    rig_.whole_queue.enqueueReadBuffer(flag, CL_TRUE, 0, sizeof differs, &differs);
    return differs == 0;
  }

  const Rig& rig_;
  TransferKind kind_;
  std::size_t words_;
  cl::Kernel number_;
  cl::Kernel compare_;
  std::vector<cl_uint> host_;
  cl::Buffer source_;
  cl::Buffer target_;
  Sequence expected_{1, scrambling_step};
};

}  // namespace

std::unique_ptr<Activity> transfer_activity(const Rig& rig, const Sizes& sizes, TransferKind kind) {
  return std::make_unique<TransferActivity>(rig, sizes, kind);
}

}  // namespace clslice::bench
