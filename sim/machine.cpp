#include "sim/machine.hpp"

#include <algorithm>
#include <stdexcept>

#include "command/launch_shape.hpp"
#include "driver/programs.hpp"

namespace clslice::sim {
namespace {

// The host time that one step takes. An engine that spins then appears slow, instead of freezing the virtual clock.
constexpr Duration step_time{0.005};

Extent extent_of(const Triple& sizes, unsigned dimensions) {
  if (dimensions == 1) return {sizes[0]};
  return dimensions == 2 ? Extent(sizes[0], sizes[1]) : Extent(sizes[0], sizes[1], sizes[2]);
}

}  // namespace

unsigned Launched::runs_of(const Triple& group) const {
  Triple first_item = range.offset;
  for (unsigned d = 0; d < 3; ++d) first_item[d] += group[d] * range.local[d];
  const auto entry = buffer->runs.find(first_item);
  return entry != buffer->runs.end() ? entry->second : 0;
}

bool Launched::ran_once() const {
  for (Count index = 0; index < range.total_groups(); ++index) {
    if (runs_of(plain_group(range, index).id) != 1) return false;
  }
  return buffer->runs.size() == range.total_groups();
}

bool Launched::has_ended() const {
  const JobStatus status = job->status();
  return status == JobStatus::completed || status == JobStatus::cancelled || status == JobStatus::failed;
}

Geometry groups(Count count) { return {1, {0, 0, 0}, {count * 64, 1, 1}, {64, 1, 1}}; }

KernelCode uniform(Duration time) {
  return {[time](const Group&, const ArgumentBytes&) { return time; }};
}

KernelCode marked_loop(Duration iteration, const std::function<Count(const Group&)>& iterations) {
  return {[=](const Group& group, const ArgumentBytes&) { return iteration * static_cast<double>(iterations(group)); },
          0, iterations};
}

KernelCode marked_loop(Duration iteration, Count iterations) {
  return marked_loop(iteration, [=](const Group&) { return iterations; });
}

KernelCode unmarked(KernelCode loop) {
  loop.is_marked = false;
  return loop;
}

Machine::Machine(const Setup& setup) : driver(setup.hardware), noise_(setup.hardware.seed + 1) {
  cl_device_id device = Driver::device();
  context_ = ContextHandle::create("creating a context", clslice::driver().clCreateContext, nullptr, 1U, &device,
                                   nullptr, nullptr);
  add_queue();

  Options options = setup.options;
  options.cache = "off";
  options.on_warning = [this](const std::string& text) { warnings.push_back(text); };
  Runtime::Environment environment;
  environment.has_threads = false;
  environment.is_real_time = false;
  environment.choose_profile = [profile = setup.profile](const DeviceInfo&) { return profile; };
  // No OpenCL C runs here, so there is nothing for the self-test to try.
  environment.self_test = [](cl_context, cl_device_id, Route) { return true; };
  environment.read = [this](cl_context, const BuiltProgram&) { return facts; };
  environment.gate_test = [](const QueueInfo&) { return GateVerdict{}; };
  submitter_.emplace(runtime_.emplace(options, std::move(environment)));

  stream_.emplace(runtime_->device(device), describe_queue(queue()));

  driver.agenda.before_each = [this, wakeup = runtime_->device(device).scheduler.link()->wakeup] {
    if (wakeup->take_ring()) wake_at(now());
  };
}

void Machine::wake_at(Time due) {
  if (due == never) return;
  const Time late = due + driver.hardware.wake_latency * noise_.factor(1);
  if (next_step_ && next_step_->first <= late) return;
  if (next_step_) driver.agenda.cancel(*next_step_);
  next_step_ = driver.agenda.at(late, [this] {
    ++wake_ups;
    step();
  });
}

void Machine::step() {
  next_step_.reset();
  if (is_suspended_) return;
  const Time next = runtime_->step(now());
  if (next > now()) return wake_at(next);
  next_step_ = driver.agenda.after(step_time, [this] { step(); });
}

cl_command_queue Machine::add_queue(cl_command_queue_properties properties) {
  queues_.push_back(QueueHandle::create("creating a queue", clslice::driver().clCreateCommandQueue, context(),
                                        Driver::device(), properties));
  return queues_.back().get();
}

cl_kernel Machine::add_kernel(const std::string& name, KernelCode code) {
  if (code.iterations && !code.is_marked) {
    facts.kernels[name].place.what = name;
    facts.kernels[name].suspension = {"kernel void " + name + "(global uint* runs CLSLICE_SUSPENDING);", {}, 1, {}};
  }
  const std::string parameters =
      code.iterations && code.is_marked ? "(global uint* runs CLSLICE_RESUMABLE);" : "(global uint* runs);";
  driver.kernels[name] = std::move(code);
  const ProgramHandle program = program_from_source(context(), "kernel void " + name + parameters);
  check(clslice::driver().clBuildProgram(program.get(), 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr), "a build");
  return kernels_.emplace_back(make_kernel(program.get(), name)).get();
}

MemoryHandle Machine::make_buffer() const {
  return MemoryHandle::create("creating a buffer", clslice::driver().clCreateBuffer, context(), cl_mem_flags{0},
                              std::size_t{1}, nullptr);
}

Launched Machine::submit(cl_kernel kernel, const Geometry& range, const std::vector<Argument>& scalars,
                         cl_command_queue on, const WaitList& wait_list, const Rank& rank) {
  const MemoryHandle buffer = make_buffer();
  std::vector<Argument> arguments = {buffer.get()};
  arguments.insert(arguments.end(), scalars.begin(), scalars.end());
  const auto extent = [&](const Triple& sizes) { return extent_of(sizes, range.dimensions); };
  const auto job = submitter_->submit(on != nullptr ? on : queue(), kernel, extent(range.offset), extent(range.global),
                                      range.local[0] != 0 ? extent(range.local) : Extent(), arguments, wait_list, rank);
  jobs_.push_back(job);
  return {range, driver.objects.find<Buffer>(buffer.get()), job};
}

Launched Machine::stream(cl_kernel kernel, const Geometry& range) {
  Device& device = stream_->device;
  const std::shared_ptr<clslice::Kernel> known = stream_programs_->kernel(device, kernel);
  const Constraints constraints = device.scheduler.constraints();
  known->traits();
  const LaunchShape shape = shape_of(*known, range, true, PlainArguments(known->info), constraints.budget);
  known->costs.count_launch(now());
  const auto cost = known->wants_suspension(shape, constraints)
                        ? std::nullopt
                        : known->costs.cost_as_one_slice(shape.signature, shape.longest, constraints, now());
  Launched sent;
  const auto send = [&] {
    EventHandle event;
    sent = enqueue(kernel, range, Caution::may_jump(shape.longest, constraints.budget) ? &event : nullptr);
    if (event) device.watch.add({queue(), event, known, *cost, constraints.budget, stream_->hold_in_front()});
    return CL_SUCCESS;
  };
  if (cost && stream_->is_short(*cost) && stream_->send(*cost, {}, false, now(), send)) return sent;

  const MemoryHandle memory = make_buffer();
  cl_mem buffer = memory.get();
  Launch launch{known, KernelHandle::retain(kernel), {}, {}, true};
  launch.arguments.add({Arguments::Kind::memory, 0, Argument(buffer).bytes()});
  launch.pins = Pins(launch.arguments);
  const auto job = stream_->hold(launch_request(std::move(launch)), range, {}).job;
  jobs_.push_back(job);
  return {range, driver.objects.find<Buffer>(buffer), job};
}

Launched Machine::enqueue(cl_kernel kernel, const Geometry& range, EventHandle* event) {
  const MemoryHandle buffer = make_buffer();
  cl_mem raw = buffer.get();
  check(clslice::driver().clSetKernelArg(kernel, 0, sizeof raw, &raw), "setting a kernel argument");
  const auto extent = [&](const Triple& sizes) { return extent_of(sizes, range.dimensions); };
  check(clslice::driver().clEnqueueNDRangeKernel(queue(), kernel, range.dimensions, extent(range.offset).data(),
                                                 extent(range.global).data(), extent(range.local).data(), 0, nullptr,
                                                 event != nullptr ? event->out() : nullptr),
        "enqueueing a kernel");
  return {range, driver.objects.find<Buffer>(raw), nullptr};
}

void Machine::suspend_for(Duration time) {
  is_suspended_ = true;
  run_for(time);
  is_suspended_ = false;
  wake_at(now());
}

void Machine::wait(const Launched& launch) {
  if (!driver.agenda.run_until([&] { return launch.has_ended(); })) throw std::runtime_error("a job hangs");
}

Launched Machine::run(cl_kernel kernel, const Geometry& range, const std::vector<Argument>& scalars) {
  Launched launch = submit(kernel, range, scalars);
  wait(launch);
  return launch;
}

void Machine::finish() {
  const std::optional<Count> mark = stream_->mark(0);
  if (!driver.agenda.run_until([&] { return stream_->unreleased_holds().empty(); }))
    throw std::runtime_error("the queue hangs");
  check(clslice::driver().clFinish(queue()), "finishing the queue");
  stream_->drained(mark);
}

void Machine::close() {
  if (!runtime_) return;
  driver.failing_call.reset();
  for (const auto& weak : jobs_) {
    if (const auto job = weak.lock()) job->cancel();
  }
  const Scheduler& scheduler = runtime_->device(Driver::device()).scheduler;
  driver.agenda.run_until([&] { return scheduler.is_idle(); });
  driver.agenda.before_each = nullptr;
  if (next_step_) driver.agenda.cancel(*next_step_);

  stream_.reset();
  stream_programs_.reset();
  submitter_->close_workers();
  submitter_.reset();
  runtime_.reset();
  kernels_.clear();
  queues_.clear();
  context_ = {};
  // Callbacks that are still due own memory.
  run_for(driver.hardware.event_latency + driver.hardware.callback_latency + step_time);
}

}  // namespace clslice::sim
