#include "command/transfer_work.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "command/job_state.hpp"
#include "command/long_slices.hpp"
#include "core/errors.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

// The first slice of a transfer whose speed is unknown: under a millisecond on the slowest board. It is a multiple of
// every fill pattern and every pixel whose size is a power of two.
constexpr Count first_slice_bytes = Count{256} << 10U;

bool is_in_device_memory(cl_mem memory) {
  constexpr cl_mem_flags host_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
  return (query<cl_mem_flags>(driver().clGetMemObjectInfo, memory, CL_MEM_FLAGS) & host_flags) == 0;
}

bool has_steady_speed(const Transfer& transfer) {
  if (transfer.type == CL_COMMAND_FILL_BUFFER) return is_in_device_memory(transfer.to.memory);
  return transfer.type == CL_COMMAND_COPY_BUFFER && is_in_device_memory(transfer.from.memory) &&
         is_in_device_memory(transfer.to.memory);
}

// Drivers choose their code by the pattern's size, and by how the addresses are aligned.
Count variant_of(const Transfer& transfer) {
  const Count addresses = transfer.from.origin[0] | transfer.to.origin[0] | 256U;
  return (addresses & (~addresses + 1)) << 8U | transfer.pattern_bytes;
}

Count first_slice_blocks(const Transfer& transfer) {
  return std::max<Count>(first_slice_bytes / (blocks_of(transfer).local[0] * transfer.pixel_bytes), 1);
}

class TransferWork final : public Request, public Work {
 public:
  TransferWork(const Transfer& transfer, TransferKind& kind, std::shared_ptr<SliceQueues> queues)
      : transfer_(transfer),
        kind_(kind),
        queues_(std::move(queues)),
        from_(MemoryHandle::retain(transfer.from.memory)),
        to_(MemoryHandle::retain(transfer.to.memory)),
        has_steady_speed_(has_steady_speed(transfer)) {
    if (transfer.is_fill()) std::memcpy(&pattern_, transfer.pattern, transfer.pattern_bytes);
    transfer_.pattern = &pattern_;
  }

  Subject subject() const override { return {Submission::Kind::transfer, kind_.name, *queues_, kind_.warnings}; }

  Work* prepare(JobState& /*job*/, const Constraints& /*constraints*/, bool /*is_following*/) override {
    if (!model_ && has_steady_speed_) model_ = kind_.costs.recall(variant_of(transfer_));
    if (!model_) model_.emplace(first_slice_blocks(transfer_), 1);
    return this;
  }

  Error fail(const Error& cause, const Progress& /*progress*/) override {
    return failure(cause.code(), "the transfer {} failed with {} of its {} bytes done: {}", kind_.name, finished_bytes_,
                   transfer_.bytes(), cause.what());
  }

  void end() override {
    if (finished_bytes_ == 0) return;
    kind_.costs.remember_speed(shape_of(transfer_), finished_bytes_, time_);
    remember_model();
  }

  bool has_slice(std::size_t /*uncollected*/) const override { return submitted_ < total_; }
  bool is_all_submitted() const override { return submitted_ == total_; }
  bool try_finish() override { return finished_ == total_; }

  PlannedSlice plan(const Constraints& constraints) const override {
    Limits limits = constraints.limits;
    limits.overlaps = false;
    limits.max_groups = most_blocks(transfer_, limits);
    const SlicePlan wanted = plan_slice(*model_, total_ - submitted_, limits);
    Geometry box = offset_slice(blocks_, submitted_, wanted.groups);
    // A short last block of the only row goes with the others, which saves a slice.
    if (total_ == blocks_.groups(0) && submitted_ + wanted.groups == total_)
      box.global[0] = blocks_.global[0] - box.offset[0];

    PlannedSlice slice{wanted.resized(box.total_groups(), model_->units()), box, submitted_, total_,
                       box.total_groups()};
    slice.bytes = transfer_.part(box.offset, box.global).bytes();
    slice.is_predictable = model_->is_measured() && slice.size.is_sized();
    slice.is_awaited = submitted_ + slice.new_groups == total_;
    slice.is_whole = slice.new_groups == total_;
    return slice;
  }

  cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) override {
    const cl_int status = transfer_.part(slice.range.offset, slice.range.global).enqueue(queue.get(), event);
    if (status != CL_SUCCESS) return status;
    submitted_ += slice.new_groups;
    // The next transfer may start before this one ends, and should not start without a cost model.
    if (slice.is_awaited) remember_model();
    return CL_SUCCESS;
  }

  Duration expected_time(const PlannedSlice& slice) const override { return model_->expected_time(slice.size); }
  double spread() const override { return model_->spread(); }

  SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool /*is_timed*/,
                      const Constraints& constraints) override {
    model_->observe(slice.size, outcome.time, outcome.timing());
    finished_ += slice.new_groups;
    finished_bytes_ += slice.bytes;
    time_ += outcome.time_without_stops;
    SliceResult result{finished_, model_->group_latency(), model_->wave_groups()};
    if (model_->wave_exceeds(constraints.budget)) result.least_time = model_->group_latency();
    return result;
  }

  Advice advise(const PlannedSlice& /*slice*/, Duration /*time*/, Duration /*budget*/, bool is_least) const override {
    return advice_without_option("its smallest slice", is_least);
  }

 private:
  void remember_model() {
    if (has_steady_speed_ && model_->is_measured()) kind_.costs.remember(variant_of(transfer_), *model_);
  }

  cl_long16 pattern_{};  // The largest that a fill takes.
  Transfer transfer_;
  TransferKind& kind_;
  const std::shared_ptr<SliceQueues> queues_;
  const MemoryHandle from_;
  const MemoryHandle to_;
  const bool has_steady_speed_;
  const Geometry blocks_ = blocks_of(transfer_);
  const Count total_ = blocks_.total_groups();

  std::optional<CostModel> model_;
  Count submitted_ = 0;
  Count finished_ = 0;
  Count finished_bytes_ = 0;
  Duration time_{};
};

}  // namespace

// The rows of an image are not cut, since a box between an image and a buffer has to be contiguous in the buffer.
Geometry blocks_of(const Transfer& transfer) {
  const Triple& region = transfer.region;
  const bool keeps_rows = transfer.has_image() && region[1] * region[2] > 1;
  const Count width = keeps_rows ? region[0] : std::min(region[0], first_slice_bytes / transfer.pixel_bytes);
  return {3, {0, 0, 0}, region, {width, 1, 1}};
}

Count shape_of(const Transfer& transfer) {
  const Count row_bytes = std::min(transfer.region[0] * transfer.pixel_bytes, first_slice_bytes);
  auto shape = static_cast<Count>(std::log2(static_cast<double>(row_bytes)));
  shape = (shape << 8U | transfer.pattern_bytes) << 8U | transfer.pixel_bytes;
  for (cl_mem memory : {transfer.from.memory, transfer.to.memory})
    shape = shape << 1U | (memory != nullptr && is_in_device_memory(memory) ? 1U : 0U);
  return shape;
}

Count most_blocks(const Transfer& transfer, const Limits& limits) {
  return std::min(limits.max_groups, most_groups / first_slice_bytes) * first_slice_blocks(transfer);
}

std::unique_ptr<Request> transfer_request(const Transfer& transfer, TransferKind& kind,
                                          std::shared_ptr<SliceQueues> queues) {
  return std::make_unique<TransferWork>(transfer, kind, std::move(queues));
}

}  // namespace clslice
