#include "engine/resumption.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"
#include "engine/device.hpp"

namespace clslice {
namespace {

constexpr cl_uint hidden_arguments = 3;
constexpr std::size_t most_passes = 2;
constexpr Count slot_alignment = 128;

// Room for the window to move on past groups that have finished, while an older one has not.
constexpr Count slots_in_widths = 4;
constexpr Count least_slots = 1024;

Count items_in_group(const Geometry& launch) { return launch.local[0] * launch.local[1] * launch.local[2]; }

}  // namespace

std::unique_ptr<Resumption> Resumption::of(Kernel& kernel, const Slicer& slicer, cl_kernel code, JobState& job,
                                           const Signature& signature) {
  const auto arguments = query<cl_uint>(driver().clGetKernelInfo, code, CL_KERNEL_NUM_ARGS);
  if (arguments != kernel.argument_count + hidden_arguments) return nullptr;
  return std::make_unique<Resumption>(kernel, slicer, code, job, signature);
}

Resumption::Resumption(Kernel& kernel, const Slicer& slicer, cl_kernel code, JobState& job, const Signature& signature)
    : kernel_(kernel),
      slicer_(slicer),
      code_(code),
      job_(job),
      signature_(signature),
      group_items_(items_in_group(job.geometry())),
      model_(kernel.recall_loop(signature).value_or(
          LoopModel(kernel.device.info.compute_units, kernel.device.profile.most_groups_per_unit, group_items_))),
      window_(job.geometry().total_groups(),
              std::min(job.geometry().total_groups(), std::max(model_.full_width() * slots_in_widths, least_slots))),
      queue_(kernel.queue->get(false)),
      report_(make_buffer(context_of(queue_.get()), report_bytes(), std::vector<char>(report_bytes()).data())),
      reports_(queue_, most_passes * report_bytes()),
      may_be_compiling_(kernel.is_first_run(&slicer, job.geometry().local)) {
  model_.restart();
}

std::size_t Resumption::report_bytes() const { return static_cast<std::size_t>(1 + window_.slots()) * sizeof(cl_uint); }

cl_event Resumption::awaited_event() const {
  return is_busy() && passes_.front().outcome ? passes_.front().read.get() : nullptr;
}

// A slice that is queued before the last one's report may find that all its groups have finished, and do nothing.
bool Resumption::can_submit() const {
  if (window_.first() == job_.geometry().total_groups()) return false;
  return passes_.empty() || (passes_.size() < most_passes && slots_ && model_.is_steady());
}

std::pair<Geometry, LoopSlice> Resumption::plan(const Terms& terms) const {
  const Count first = window_.first();
  const Count span = window_.span_with(model_.plan_groups(terms.limits));
  const Geometry range = slicer_.slice(job_.geometry(), first, std::min(span, terms.max_groups));
  const Count end = first + range.total_groups();
  LoopSlice slice{window_.unfinished_in(first, end), 1, end};
  if (slots_) slice.iterations = model_.plan_iterations(slice, terms.limits);
  return {range, slice};
}

Duration Resumption::next_turn_time(const Terms& terms) const { return model_.predict(plan(terms).second); }

std::optional<Turn> Resumption::submit(const Arguments& arguments, const Terms& terms, cl_int& refusal) {
  const auto [range, slice] = plan(terms);
  const Count first = window_.first();
  const Count end = slice.end;
  Pass pass{first, slice, slots_ ? model_.predict(slice) : Duration{}, nullptr,
            submitted_passes_ % most_passes * report_bytes()};
  set_arguments(arguments, pass);

  const Count newcomers = end - std::min(end, claimed_);
  if (!job_.claim(newcomers)) return std::nullopt;
  Turn turn;
  const cl_int status = run_range(queue_.get(), code_, range, true, turn.event);
  if (!turn.event) {
    job_.unclaim(newcomers);
    if (submitted_passes_ != 0) check(status, "enqueueing a slice");
    refusal = status;
    return std::nullopt;
  }
  if (status != CL_SUCCESS) {
    kernel_.queue->discard();
    check(status, "flushing a slice");
  }
  claimed_ += newcomers;
  window_.start_until(end);
  ++submitted_passes_;

  pass.event = turn.event.get();
  try {
    pass.read = reports_.read(report_.get(), pass.report_at, report_bytes());
    const auto& device = kernel_.device;
    if (device.profile.waiting == Profile::Waiting::callback) device.engine.link()->wakeup->ring_after(pass.read.get());
  } catch (const Error& error) {
    error_ = error;
  }
  passes_.push_back(std::move(pass));

  turn.kernel = &kernel_;
  turn.slice = {range.total_groups(), SlicePlan::Purpose::steady};
  turn.first_group = first;
  turn.loop_slice = submitted_passes_;
  turn.total_groups = job_.geometry().total_groups();
  turn.is_predictable = slots_ && model_.is_steady();
  turn.is_awaited = true;  // What comes next depends on its report.
  turn.may_be_compiling = may_be_compiling_;
  return turn;
}

void Resumption::set_arguments(const Arguments& arguments, const Pass& pass) const {
  arguments.set_on(code_);
  const auto word = [](Count value) { return static_cast<cl_uint>(value); };
  const cl_uint8 numbers{{word(pass.slice.iterations), word(window_.end() - pass.first),
                          word(pass.first % window_.slots()), word(window_.slots()), word(slot_bytes_),
                          word(group_items_), 0, 0}};
  cl_mem report = report_.get();
  cl_mem slots = slots_ ? slots_.get() : report;  // With slots of no bytes, it is never touched.
  const cl_uint at = kernel_.argument_count;
  check(driver().clSetKernelArg(code_, at, sizeof(cl_mem), &report), "setting a kernel argument");
  check(driver().clSetKernelArg(code_, at + 1, sizeof(cl_mem), &slots), "setting a kernel argument");
  check(driver().clSetKernelArg(code_, at + 2, sizeof numbers, &numbers), "setting a kernel argument");
}

Duration Resumption::expected_time(const Turn& turn) const {
  const auto pass = std::find_if(passes_.begin(), passes_.end(),
                                 [&](const Pass& candidate) { return candidate.event == turn.event.get(); });
  return pass != passes_.end() ? pass->expected : Duration{};
}

bool Resumption::finish_turn(const Outcome& outcome, const Terms& terms) {
  Pass& pass = *std::find_if(passes_.begin(), passes_.end(), [](const Pass& candidate) { return !candidate.outcome; });
  pass.outcome = outcome;
  pass.event = nullptr;
  return outcome.time > terms.budget && model_.iteration_exceeds(terms.budget);
}

void Resumption::collect(const Terms& terms) {
  if (error_) throw Error(*error_);
  while (cl_event read = awaited_event()) {
    const cl_int status = execution_status(read);
    if (status > CL_COMPLETE) return;
    check(status, "reading a slice's report");
    take_report(passes_.front(), terms);
    passes_.pop_front();
  }
}

void Resumption::take_report(const Pass& pass, const Terms& terms) {
  const auto* words = reinterpret_cast<const cl_uint*>(reports_.data() + pass.report_at);
  const Count finished_before = window_.first();
  // A lazy compile shows on the host's clock, and not on the device's.
  const bool is_trusted = !std::exchange(may_be_compiling_, false) || pass.outcome->stamps;
  if (words[0] > slot_bytes_) {
    // The groups that asked have done nothing but what stands above CLSLICE_RESUME, so they start afresh. That times
    // an empty slice, which is worth asking again for.
    if (is_trusted) {
      model_.observe_empty(pass.outcome->time);
      make_slots(words[0]);
    }
    window_.start_again(slots_ ? slot_count() : window_.slots());
  } else {
    LoopSlice slice = pass.slice;
    slice.groups = window_.unfinished_in(pass.first, slice.end);
    const Count suspended = window_.record(pass.first, slice.end, slice.iterations, words + 1);
    if (is_trusted && slice.groups != 0) model_.observe(slice, suspended, pass.outcome->time, terms.limits);
  }

  const bool is_too_long = model_.iteration_exceeds(terms.budget);
  job_.record_loop_slice(window_.first() - finished_before, *pass.outcome, pass.slice, window_.iterations(),
                         is_too_long);
  if (is_too_long) {
    kernel_.warn_once(Kernel::Warning::wave_exceeds_budget,
                      fmt::format("cannot keep the budget of {}: a slice of one iteration of its marked loop takes {}, "
                                  "so others may wait that long. Raise the budget, or make the iterations shorter",
                                  to_text(terms.budget), to_text(pass.outcome->time)));
  }
  if (window_.first() == job_.geometry().total_groups()) kernel_.remember_loop(signature_, model_);
}

Count Resumption::slot_count() const { return std::clamp<Count>(most_state_bytes / slot_bytes_, 1, window_.slots()); }

void Resumption::make_slots(Count bytes_needed) {
  if (slots_) {
    throw failure(CL_OUT_OF_RESOURCES,
                  "a work-group keeps {} bytes, and an earlier one kept fewer; give CLSLICE_KEEP_LOCAL the same count "
                  "in every group and slice",
                  bytes_needed);
  }
  slot_bytes_ = divide_up(bytes_needed, slot_alignment) * slot_alignment;
  slots_ = make_buffer(context_of(queue_.get()), static_cast<std::size_t>(slot_count() * slot_bytes_));
}

}  // namespace clslice
