#include "command/loop_work.hpp"

#include <algorithm>

#include "command/long_slices.hpp"
#include "core/errors.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

constexpr cl_uint arguments_of_marks = 3;
constexpr Count slot_alignment = 128;

// Room for the window to move on past groups that have finished, while an older one has not.
constexpr Count slots_in_widths = 4;
constexpr Count least_slots = 1024;

// With fewer, a slice's fixed cost hides that of an iteration.
constexpr Count least_timed_iterations = 16;

// Each such slice costs a round trip to the host, however short it is.
constexpr Count most_timing_slices = 32;

// A twin is judged once this many groups for each compute unit have shown how much fuel they need.
constexpr Count least_judged_depth = 8;

// A pass is wasteful if it takes this long, and this many times the worst-case time of one unit of fuel.
constexpr Duration least_wasteful_pass{0.1};
constexpr double least_waste = 8;

std::vector<Count> local_bytes_of(const Arguments& arguments, const KernelFacts& facts) {
  std::vector<Count> sizes(facts.suspension.local_arguments.size());
  arguments.for_each([&](const Arguments::Entry& argument) {
    for (std::size_t place = 0; place < sizes.size(); ++place) {
      if (argument.kind == Arguments::Kind::size_only && argument.index == facts.suspension.local_arguments[place])
        sizes[place] = from_bytes<std::size_t>(argument.bytes);
    }
  });
  return sizes;
}

bool may_wait_across_groups(const KernelTraits& traits) {
  return traits.facts != nullptr && !traits.facts->waits_across_groups.empty() && !traits.info.is_any_order;
}

}  // namespace

bool LoopWork::has_marks(const Launch& launch, Slicer& slicer) {
  const KernelInfo& kernel = launch.kernel->info;
  cl_kernel code = slicer.kernel(kernel.name, launch.original.get());
  return query<cl_uint>(driver().clGetKernelInfo, code, CL_KERNEL_NUM_ARGS) ==
         kernel.argument_count + arguments_of_marks;
}

// A rewritten kernel's fuel covers all of its loops, so its cost does not depend on the arguments as a marked loop's
// may. But a launch with far more work than the one whose groups were timed starts afresh, since that one may have
// ended too soon to show how short an operation is.
std::optional<LoopCosts> LoopWork::recall() const {
  std::optional<LoopCosts> last = kernel_.costs.last_loop();
  if (last && may_hand_over_ && shape_.groups.item_work > 2 * last->timed_item_work) return std::nullopt;
  const bool holds =
      last && (is_rewritten() ? last->form == form_ : shape_.signature.lies_in(last->launch, last->launch));
  return holds ? last : std::nullopt;
}

LoopWork::LoopWork(const Launch& launch, Slicer& slicer, const LaunchShape& shape, Count first,
                   std::function<bool()> may_hand_over)
    : launch_(launch),
      slicer_(slicer),
      shape_(shape),
      local_bytes_(is_rewritten() ? local_bytes_of(launch.arguments, *kernel_.traits()->facts) : std::vector<Count>()),
      may_hand_over_(std::move(may_hand_over)),
      window_(geometry().total_groups(),
              std::min(geometry().total_groups(), std::max(model_.full_width() * slots_in_widths, least_slots)), first,
              may_wait_across_groups(*kernel_.traits())),
      memory_(std::move(kernel_.queues->spare_loop_memory)) {
  model_.restart();
  if (!memory_ || !memory_->has_report_for(window_.slots()))
    memory_ = std::make_unique<LoopMemory>(kernel_.queues->context(), window_.slots());
  // The size of a marked loop's state may depend on the arguments, so the kernel is asked for it in every launch.
  if (!is_rewritten() || !known_) return;
  size_slots(known_->slot_bytes);
  window_.start_again(slot_count());
}

double LoopWork::spread() const { return kernel_.costs.cold_model().spread(); }

// A slice that is queued before the last one's report may find that all its groups have finished, and do nothing.
bool LoopWork::has_slice(std::size_t uncollected) const {
  if (!window_.has_next()) return false;
  return uncollected == 0 || (uncollected < LoopMemory::most_reports && slot_bytes_ != 0 && model_.is_steady());
}

bool LoopWork::try_finish() {
  if (!window_.is_done()) return false;
  const double timed_item_work = known_ ? known_->timed_item_work : shape_.groups.item_work.value_or(0);
  kernel_.costs.remember_loop({shape_.signature, form_, model_, slot_bytes_, timed_item_work});
  kernel_.queues->spare_loop_memory = std::move(memory_);
  return true;
}

void LoopWork::remember() {
  if (!is_rewritten() || slices_ == 0) return;
  const bool is_wasteful = is_twin_wasteful();
  kernel_.costs.note_suspended(slices_, !is_wasteful && is_long(window_.longest_time()), operation_time_);
  if (is_wasteful) kernel_.costs.note_wasteful_twin();
}

// On a GPU an item that runs keeps all the lanes of its sub-group busy.
LoopSlice LoopWork::loop_slice(Count first, Count end, Count iterations) const {
  const Count lanes = kernel_.info.is_on_gpu ? kernel_.info.group_limits.multiple : 1;
  return {window_.unfinished_in(first, end), iterations, end,
          window_.running_in(first, end, static_cast<double>(lanes) / static_cast<double>(group_items_))};
}

PlannedSlice LoopWork::plan(const Constraints& constraints) const {
  const Count first = window_.next();
  Limits limits = constraints.limits;
  if (is_timing_groups()) limits.max_groups = std::min(limits.max_groups, model_.units());
  const Geometry range = slicer_.slice(geometry(), first, plan_loop_span(model_, window_, limits));
  const Count end = first + range.total_groups();
  PlannedSlice slice{{range.total_groups()}, range, first, geometry().total_groups(), end - std::min(end, started_)};
  if (is_rewritten() && slot_bytes_ == 0) slice.new_groups = 0;  // They only report how large a slot they need.
  slice.loop = loop_slice(first, end, 1);
  slice.loop.left = window_.iterations_left(first, end);
  slice.loop.resumes = first < window_.end();
  if (slot_bytes_ != 0) {
    slice.loop.iterations = std::min(plan_iterations(model_, slice.loop, constraints.limits),
                                     kernel_.device.options.max_fuel.value_or(LoopModel::most_iterations));
    slice.planned_time = model_.predict(slice.loop);
  }
  slice.is_predictable = slot_bytes_ != 0 && model_.is_steady();
  slice.is_awaited = true;
  slice.route = slicer_.route();
  if (is_rewritten()) slice.earlier_time = window_.time_of(first);
  return slice;
}

cl_int LoopWork::enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) {
  try {
    if (slice.index == 0) memory_->clear_report(queue);
    memory_->reserve_slots(window_.slots() * slot_bytes_);
  } catch (const Error& error) {
    return error.code();  // The program may have filled the device's memory, and the launch can then do without.
  }
  set_arguments(slice);
  const cl_int status = enqueue_range(queue.get(), code_, slice.range, true, event);
  if (status != CL_SUCCESS) return status;
  started_ += slice.new_groups;
  window_.start(slice.first, slice.loop.end, slice.loop.iterations);
  return CL_SUCCESS;
}

EventHandle LoopWork::read_back(const QueueHandle& queue, const PlannedSlice& slice) {
  return memory_->read_report(queue, slice.index, window_.slots());
}

void LoopWork::set_arguments(const PlannedSlice& slice) const {
  launch_.arguments.set_on(code_);
  cl_uint index = kernel_.info.argument_count;
  const auto add = [&](const auto& value) {
    check(driver().clSetKernelArg(code_, index++, sizeof value, &value), "setting a kernel argument");
  };
  const auto word = [](Count value) { return static_cast<cl_uint>(value); };
  add(memory_->report());
  add(memory_->slots());
  add(cl_uint8{{word(slice.loop.iterations), word(window_.end() - slice.first), word(slice.first % window_.slots()),
                word(window_.slots()), word(slot_bytes_), word(group_items_), 0, 0}});
  if (!is_rewritten()) return;
  cl_uint16 sizes{};
  const auto count = static_cast<std::ptrdiff_t>(std::min(local_bytes_.size(), std::size(sizes.s)));
  std::transform(local_bytes_.begin(), local_bytes_.begin() + count, sizes.s, word);
  add(sizes);
}

SliceResult LoopWork::collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                              const Constraints& constraints) {
  target_ = constraints.limits.target;
  const cl_uint* words = memory_->report_after(slice.index);
  if (words[0] > slot_bytes_) {
    // The groups that asked for larger slots have had no effect, so they start again. Their slice measures the cost of
    // an empty slice, which makes asking again worthwhile.
    if (is_timed) model_.observe_empty(outcome.time);
    if (model_.knows_fixed_cost()) size_slots(words[0]);
    window_.start_again(slot_bytes_ != 0 ? slot_count() : window_.slots());
    return result_after(slice, outcome, constraints.budget);
  }

  ++slices_;
  LoopSlice ran = loop_slice(slice.first, slice.loop.end, slice.loop.iterations);
  if (is_timed) note_passes(slice, ran, std::max(outcome.time_without_stops - model_.fixed_cost(), Duration{}));
  ran.left = slice.loop.left;
  ran.resumes = slice.loop.resumes;
  // A slice of several waves takes longer than any one of its groups.
  const Duration group_time = std::min(is_timed ? outcome.time_without_stops : Duration{},
                                       model_.latency().cost() * static_cast<double>(ran.iterations));
  const auto [suspended, most_in_a_group] =
      window_.record(slice.first, ran.end, {ran.iterations, group_time}, words + 1);
  if (is_timed && ran.groups != 0) model_.observe(ran, suspended, outcome.time, target_);
  if (is_timed && is_rewritten()) note_operation_time(ran, most_in_a_group, outcome.time);
  consider_handing_over();
  return result_after(slice, outcome, constraints.budget);
}

void LoopWork::note_passes(const PlannedSlice& slice, const LoopSlice& ran, Duration looping_time) {
  looping_time_ += looping_time;
  if (ran.groups == 0) return;
  resumed_passes_ += ran.groups - std::min(slice.new_groups, ran.groups);
  const Duration each = looping_time / static_cast<double>(divide_up(ran.groups, model_.units()));
  shortest_pass_ = std::min(shortest_pass_.value_or(each), each);
}

// Only a slice in which most items of some group used all their fuel shows how long that takes.
void LoopWork::note_operation_time(const LoopSlice& ran, Count most_suspended_in_a_group, Duration time) {
  if (ran.iterations < least_timed_iterations || 2 * most_suspended_in_a_group <= group_items_) return;
  const Duration each = time / static_cast<double>(ran.iterations * kernel_.traits()->facts->suspension.fuel_work);
  operation_time_ = std::min(operation_time_.value_or(each), each);
}

bool LoopWork::has_proved_short() const {
  return operation_time_ && shape_.groups.item_work && !is_long(*operation_time_ * *shape_.groups.item_work);
}

// Saving and loading a large group can take much of a budget, whatever the fuel. The fuel then never grows, and a short
// group takes several slices. The shortest pass is used because neither a delayed slice nor work outside the loops can
// lengthen it. Groups that wait for one another need the twin however slow it is.
bool LoopWork::is_twin_wasteful() const {
  const bool has_enough_groups = window_.first() - first_ >= least_judged_depth * model_.units();
  const bool lacks_fuel = result_.slice_iterations < least_timed_iterations && 2 * resumed_passes_ >= started_ - first_;
  if (!has_enough_groups || !lacks_fuel) return false;
  const KernelTraits& traits = *kernel_.traits();
  const Duration fuel_time = shape_.groups.slowest_operation * static_cast<double>(traits.facts->suspension.fuel_work);
  return shortest_pass_ > std::max(least_wasteful_pass, least_waste * fuel_time) &&
         !is_long(fuel_time * static_cast<double>(window_.most_iterations())) && !may_wait_across_groups(traits);
}

// A slice of several waves does not show how long one group takes. So each compute unit gets only one group until
// groups are known to be short or long, which takes a slice or two. With uneven work it may take several tries to meet
// an expensive group.
bool LoopWork::is_timing_groups() const {
  return may_hand_over_ && shape_.groups.item_work && !known_ && slices_ < most_timing_slices && !has_proved_short() &&
         !is_long(looping_time_);
}

// The other route may need a build, which is not worth it for the last few groups.
void LoopWork::consider_handing_over() {
  if (!may_hand_over_ || 2 * window_.end() > geometry().total_groups()) return;
  if (!(has_proved_short() || is_twin_wasteful()) || !may_hand_over_()) return;
  window_.start_no_more();
  may_hand_over_ = nullptr;
}

SliceResult LoopWork::result_after(const PlannedSlice& slice, const Outcome& outcome, Duration budget) {
  result_.finished_groups = window_.first();
  result_.iterations = window_.iterations();
  if (is_rewritten() && shape_.groups.item_work) {
    const auto fuel_work = static_cast<double>(kernel_.traits()->facts->suspension.fuel_work);
    result_.partial_groups = window_.partial_groups(*shape_.groups.item_work / fuel_work);
  }
  result_.wave_groups = std::max(result_.wave_groups, slice.loop.groups);
  if (slice.loop.iterations >= result_.slice_iterations) {
    result_.slice_iterations = slice.loop.iterations;
    result_.group_latency = outcome.time / static_cast<double>(slice.loop.iterations);
  }
  SliceResult result = result_;
  if (model_.iteration_exceeds(budget)) result.least_time = model_.slow_iteration();
  return result;
}

Advice LoopWork::advise(const PlannedSlice& slice, Duration time, Duration budget, bool is_least) const {
  return advice_on_loop(slice.loop.iterations, time / budget, is_least);
}

Count LoopWork::slot_count() const { return std::clamp<Count>(most_state_bytes / slot_bytes_, 1, window_.slots()); }

void LoopWork::size_slots(Count bytes_needed) {
  if (slot_bytes_ != 0) {
    throw failure(CL_OUT_OF_RESOURCES,
                  "a work-group keeps {} bytes, and an earlier one kept fewer; give CLSLICE_KEEP_LOCAL the same count "
                  "in every group and slice",
                  bytes_needed);
  }
  slot_bytes_ = divide_up(bytes_needed, slot_alignment) * slot_alignment;
}

}  // namespace clslice
