#include "command/loop_work.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

constexpr cl_uint hidden_arguments = 3;
constexpr std::size_t most_reports = 2;
constexpr Count slot_alignment = 128;

// Room for the window to move on past groups that have finished, while an older one has not.
constexpr Count slots_in_widths = 4;
constexpr Count least_slots = 1024;

}  // namespace

std::unique_ptr<LoopWork> LoopWork::of(const Launch& launch, Slicer& slicer, const Geometry& geometry,
                                       const Signature& signature) {
  const KernelInfo& kernel = launch.kernel->info;
  cl_kernel code = slicer.kernel(kernel.name, launch.original.get());
  const auto arguments = query<cl_uint>(driver().clGetKernelInfo, code, CL_KERNEL_NUM_ARGS);
  if (arguments != kernel.argument_count + hidden_arguments || geometry.total_groups() == 0) return nullptr;
  return std::make_unique<LoopWork>(launch, slicer, code, geometry, signature);
}

LoopWork::LoopWork(const Launch& launch, const Slicer& slicer, cl_kernel code, const Geometry& geometry,
                   const Signature& signature)
    : launch_(launch),
      slicer_(slicer),
      code_(code),
      geometry_(geometry),
      signature_(signature),
      window_(geometry.total_groups(),
              std::min(geometry.total_groups(), std::max(model_.full_width() * slots_in_widths, least_slots))),
      report_(make_buffer(kernel_.queues->context(), report_bytes(), std::vector<char>(report_bytes()).data())),
      report_stride_(report_bytes()) {
  model_.restart();
}

std::size_t LoopWork::report_bytes() const { return static_cast<std::size_t>(1 + window_.slots()) * sizeof(cl_uint); }

std::size_t LoopWork::report_offset(const PlannedSlice& slice) const {
  return slice.index % most_reports * report_stride_;
}

double LoopWork::spread() const { return kernel_.costs.cold_model().spread(); }

// A slice that is queued before the last one's report may find that all its groups have finished, and do nothing.
bool LoopWork::has_slice(std::size_t uncollected) const {
  if (window_.first() == geometry_.total_groups()) return false;
  return uncollected == 0 || (uncollected < most_reports && slots_ && model_.is_steady());
}

PlannedSlice LoopWork::plan(const Constraints& constraints) const {
  const Count first = window_.first();
  const Geometry range = slicer_.slice(geometry_, first, plan_loop_span(model_, window_, constraints.limits));
  const Count end = first + range.total_groups();
  PlannedSlice slice{{range.total_groups()}, range, first, geometry_.total_groups(), end - std::min(end, started_)};
  slice.loop = {window_.unfinished_in(first, end), 1, end};
  if (slots_) {
    slice.loop.iterations = plan_iterations(model_, slice.loop.groups, constraints.limits);
    slice.planned_time = model_.predict(slice.loop);
  }
  slice.is_predictable = slots_ && model_.is_steady();
  slice.is_awaited = true;
  slice.route = slicer_.route();
  return slice;
}

cl_int LoopWork::enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) {
  if (!reports_) reports_.emplace(queue, most_reports * report_stride_);
  set_arguments(slice);
  const cl_int status = enqueue_range(queue.get(), code_, slice.range, true, event);
  if (status != CL_SUCCESS) return status;
  started_ += slice.new_groups;
  window_.start_until(slice.loop.end);
  return CL_SUCCESS;
}

EventHandle LoopWork::read_back(const QueueHandle& queue, const PlannedSlice& slice) {
  return reports_->read(queue.get(), report_.get(), report_offset(slice), report_bytes());
}

void LoopWork::set_arguments(const PlannedSlice& slice) const {
  launch_.arguments.set_on(code_);
  const auto word = [](Count value) { return static_cast<cl_uint>(value); };
  const cl_uint8 numbers{{word(slice.loop.iterations), word(window_.end() - slice.first),
                          word(slice.first % window_.slots()), word(window_.slots()), word(slot_bytes_),
                          word(group_items_), 0, 0}};
  cl_mem report = report_.get();
  cl_mem slots = slots_ ? slots_.get() : report;  // With slots of no bytes, it is never touched.
  const cl_uint at = kernel_.info.argument_count;
  check(driver().clSetKernelArg(code_, at, sizeof(cl_mem), &report), "setting a kernel argument");
  check(driver().clSetKernelArg(code_, at + 1, sizeof(cl_mem), &slots), "setting a kernel argument");
  check(driver().clSetKernelArg(code_, at + 2, sizeof numbers, &numbers), "setting a kernel argument");
}

SliceResult LoopWork::collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                              const Constraints& constraints) {
  const auto* words = reinterpret_cast<const cl_uint*>(reports_->data() + report_offset(slice));
  if (words[0] > slot_bytes_) {
    // The groups that asked have done nothing but what stands above CLSLICE_RESUME, so they start afresh. That times
    // an empty slice, which is worth asking again for.
    if (is_timed) model_.observe_empty(outcome.time);
    if (model_.knows_fixed_cost()) make_slots(words[0]);
    window_.start_again(slots_ ? slot_count() : window_.slots());
  } else {
    LoopSlice ran = slice.loop;
    ran.groups = window_.unfinished_in(slice.first, ran.end);
    const Count suspended = window_.record(slice.first, ran.end, ran.iterations, words + 1);
    if (is_timed && ran.groups != 0) model_.observe(ran, suspended, outcome.time, constraints.limits.target);
  }
  if (window_.first() == geometry_.total_groups()) kernel_.costs.remember_loop(signature_, model_);

  result_.finished_groups = window_.first();
  result_.iterations = window_.iterations();
  result_.wave_groups = std::max(result_.wave_groups, slice.loop.groups);
  if (slice.loop.iterations >= result_.slice_iterations) {
    result_.slice_iterations = slice.loop.iterations;
    result_.group_latency = outcome.time / static_cast<double>(slice.loop.iterations);
  }
  SliceResult result = result_;
  if (model_.iteration_exceeds(constraints.budget)) {
    result.why_over_budget = fmt::format(
        "a slice of one iteration of its marked loop takes {}, so others may wait that long. Raise the budget, or make "
        "the iterations shorter",
        to_text(outcome.time));
  }
  return result;
}

Count LoopWork::slot_count() const { return std::clamp<Count>(most_state_bytes / slot_bytes_, 1, window_.slots()); }

void LoopWork::make_slots(Count bytes_needed) {
  if (slots_) {
    throw failure(CL_OUT_OF_RESOURCES,
                  "a work-group keeps {} bytes, and an earlier one kept fewer; give CLSLICE_KEEP_LOCAL the same count "
                  "in every group and slice",
                  bytes_needed);
  }
  slot_bytes_ = divide_up(bytes_needed, slot_alignment) * slot_alignment;
  slots_ = make_buffer(kernel_.queues->context(), static_cast<std::size_t>(slot_count() * slot_bytes_));
}

}  // namespace clslice
