#include "bench/launcher.hpp"

#include <cstring>
#include <utility>

#include "bench/interrupt.hpp"
#include "bench/layer_launcher.hpp"
#include "bench/slice_totals.hpp"

namespace clslice::bench {
namespace {

constexpr std::uint64_t most_outstanding_launches = 1000;
constexpr Duration progress_interval{100};

void set_argument(cl::Kernel kernel, cl_uint index, const Argument& argument) {
  if (argument.kind() == Argument::Kind::local) {
    std::size_t bytes = 0;
    std::memcpy(&bytes, argument.bytes().data(), sizeof(bytes));
    kernel.setArg(index, cl::Local(bytes));
  } else {
    kernel.setArg(index, argument.bytes().size(), argument.bytes().data());
  }
}

}  // namespace

void Launcher::launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                      const std::vector<Argument>& arguments) {
  if (started_ - retired_ == most_outstanding_launches) retire_oldest();
  start(kernel, global, local, arguments);
  ++started_;
}

void Launcher::launch(const Call& call) {
  if (started_ - retired_ == most_outstanding_launches) retire_oldest();
  start_call(call);
  ++started_;
}

Statistics Launcher::finish() {
  while (retired_ < started_) retire_oldest();
  queue_.finish();
  started_ = retired_ = 0;
  accumulate(slices_, take_other_slices());
  return std::exchange(slices_, {});
}

void Launcher::report_progress(double part_of_oldest) const {
  if (on_progress) on_progress(static_cast<double>(retired_) + part_of_oldest);
}

void Launcher::retire_oldest() {
  accumulate(slices_, wait_for_oldest());
  halt_if_interrupted();
  ++retired_;
  report_progress(0);
}

void PlainLauncher::start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                          const std::vector<Argument>& arguments) {
  for (cl_uint index = 0; index < arguments.size(); ++index) set_argument(kernel, index, arguments[index]);
  start_call([&](const cl::CommandQueue& into) {
    cl::Event event;
    into.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, &event);
    return event;
  });
}

void PlainLauncher::start_call(const Call& call) {
  events_.push_back(call(queue()));
  queue().flush();
}

Statistics PlainLauncher::wait_for_oldest() {
  events_.front().wait();
  events_.pop_front();
  return {};
}

// Jobs remain only after an error, and the dispatcher would otherwise run them all before it could be reported.
SlicedLauncher::~SlicedLauncher() {
  for (auto job = jobs_.rbegin(); job != jobs_.rend(); ++job) job->cancel();
}

void SlicedLauncher::start(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                           const std::vector<Argument>& arguments) {
  jobs_.push_back(dispatcher_.submit(queue(), kernel, {}, global, local, arguments));
  cancel_on_interrupt(jobs_.back());
}

void SlicedLauncher::start_call(const Call& /*call*/) {
  throw Error(Error::Kind::failure, "only the layer can slice the kernels that a library enqueues");
}

Statistics SlicedLauncher::wait_for_oldest() {
  const Job job = jobs_.front();
  while (!job.wait_for(progress_interval)) report_progress(job.progress().fraction());
  jobs_.pop_front();
  return job.statistics();
}

std::unique_ptr<Launcher> make_sliced_launcher(const Rig& rig, const Options& options, Route route) {
  if (route == Route::layer) return std::make_unique<LayerLauncher>(rig, options);
  return std::make_unique<SlicedLauncher>(rig, options);
}

}  // namespace clslice::bench
