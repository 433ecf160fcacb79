#include "verify/verification.hpp"

#include <deque>

#include "command/held_command.hpp"
#include "core/errors.hpp"
#include "driver/commands.hpp"
#include "verify/memory_copies.hpp"

namespace clslice {
namespace {

constexpr unsigned verified_launches = 3;
constexpr Count least_slices = 4;

// A loop whose counter is not kept may never end.
constexpr double most_slowdown = 50;
constexpr Duration least_time_limit{5000};

enum class Trial { whole, whole_again, sliced, suspended };

/// Runs the trials one after another, each as a separate command. For the dispatch thread, which it never blocks for
/// long.
class Verification {
 public:
  Verification(const Launch& launch, const Geometry& geometry, Device& device)
      : launch_(launch),
        geometry_(geometry),
        device_(device),
        facts_(verifiable_facts(kernel_)),
        queue_(QueueHandle::create("creating a queue", driver().clCreateCommandQueue, kernel_.queues->context(),
                                   device.setup.info.id, cl_command_queue_properties{0})),
        copies_(kernel_.queues->context(), launch.arguments, facts_.memory_arguments) {
    // Groups that wait for one another finish only if they are suspended.
    const bool may_suspend = kernel_.traits()->may_suspend;
    if (!may_suspend || facts_.waits_across_groups.empty()) trials_.push_back(Trial::sliced);
    if (may_suspend) trials_.push_back(Trial::suspended);
    event_ = copies_.fill_from_originals(queue_.get());
  }

  Verification(const Verification&) = delete;
  Verification& operator=(const Verification&) = delete;

  ~Verification() {
    if (job_) job_->cancel();
    driver().clFinish(queue_.get());  // A read may still be writing to its contents.
  }

  cl_event awaited_event() const { return job_ ? nullptr : event_.get(); }

  /// Returns the outcome once there is one: a description of what is wrong, or an empty string. Throws Error if it
  /// cannot tell.
  std::optional<std::string> advance() {
    while (!trials_.empty()) {
      const cl_int status = event_ ? execution_status(event_.get()) : CL_COMPLETE;
      if (status > CL_COMPLETE) return std::nullopt;
      check(status, "a copy of its memory");
      if (is_reading_) {
        if (std::string difference = compare(); !difference.empty()) return difference;
        continue;
      }
      if (!job_) start_trial();
      if (job_->status() != JobStatus::completed && job_->status() != JobStatus::failed) return std::nullopt;
      if (std::string fault = end_trial(); !fault.empty()) return fault;
    }
    return "";
  }

 private:
  static const KernelFacts& verifiable_facts(Kernel& kernel) {
    const KernelTraits& traits = *kernel.traits();
    if (traits.facts == nullptr || traits.verdict.route == Route::whole) throw failure(0, "{}", traits.verdict.reason);
    if (!kernel.info.program->origin().has_source()) throw failure(0, "its program has no source");
    if (!traits.facts->program_variables.empty())
      throw failure(0, "it uses a program-scope variable, which has no copy");
    return *traits.facts;
  }

  bool is_whole() const { return trials_.front() < Trial::sliced; }
  const char* manner() const {
    return trials_.front() == Trial::suspended ? "suspended"
           : facts_.has_marked_loop            ? "resumed by its marks"
                                               : "sliced";
  }

  // A new Kernel knows no costs, so its loops start with one iteration in a slice, and are suspended several times.
  void start_trial() {
    KernelInfo info = kernel_.info;
    info.is_exempt = is_whole();
    info.suspend = trials_.front() == Trial::suspended ? Suspend::always : Suspend::off;
    if (facts_.waits_across_groups.empty()) info.max_groups = divide_up(geometry_.total_groups(), least_slices);
    Launch trial{std::make_shared<Kernel>(std::move(info), device_.silent_setup, kernel_.queues), launch_.original,
                 copies_.arguments(), Pins(copies_.arguments()), launch_.has_local_size};
    job_ = std::make_shared<JobState>(geometry_, EventHandle(), device_.scheduler.link());
    if (!is_whole()) job_->set_time_limit(least_time_limit + most_slowdown * whole_time_);
    job_->on_end([wakeup = device_.scheduler.link()->wakeup] { wakeup->ring(); });
    device_.scheduler.add(
        nullptr, std::make_shared<HeldCommand>(device_.silent_setup, launch_request(std::move(trial)), job_, Place{}));
  }

  std::string end_trial() {
    const std::shared_ptr<JobState> job = std::exchange(job_, nullptr);
    const std::optional<Error> error = job->error();
    if (error && is_whole()) throw failure(error->code(), "when run whole, {}", error->what());
    if (error) return fmt::format("FAILS when it is {}: {}", manner(), error->what());
    if (is_whole()) whole_time_ = job->statistics().device_time;
    event_ = copies_.read(queue_.get(), trials_.front() == Trial::whole ? expected_ : found_);
    is_reading_ = true;
    return "";
  }

  std::string compare() {
    const Trial trial = trials_.front();
    if (const auto place = trial != Trial::whole ? copies_.first_difference(expected_, found_) : std::nullopt) {
      const std::string where =
          fmt::format("byte {} of argument {} ('{}')", place->byte, place->argument,
                      place->argument < facts_.argument_names.size() ? facts_.argument_names[place->argument] : "");
      if (trial == Trial::whole_again)
        throw failure(0, "it differs from itself when run whole twice, first at {}", where);
      return fmt::format("DIFFERS when it is {}, first at {}, though two whole runs agree. {}", manner(), where,
                         advice());
    }
    trials_.pop_front();
    is_reading_ = false;
    event_ = trials_.empty() ? EventHandle() : copies_.fill_from_originals(queue_.get());
    return "";
  }

  std::string advice() const {
    if (facts_.has_marked_loop) return "Check that its state keeps every variable that the loop changes";
    const std::string remedy = trials_.front() == Trial::suspended ? "--suspend " + kernel_.info.name + "=off"
                                                                   : "--exempt " + kernel_.info.name;
    if (!facts_.waits_across_groups.empty())
      return "It uses the result of an atomic or a volatile read, so this may only be another order of its work-items";
    return "Unless its work-items race, this is a fault of clslice. Please report it, and use " + remedy;
  }

  const Launch& launch_;
  Kernel& kernel_ = *launch_.kernel;
  const Geometry geometry_;
  Device& device_;
  const KernelFacts& facts_;
  const QueueHandle queue_;
  const MemoryCopies copies_;

  std::deque<Trial> trials_{Trial::whole, Trial::whole_again};
  EventHandle event_;  // Of the copies before the first of the trials, or of the reads after it.
  std::shared_ptr<JobState> job_;
  bool is_reading_ = false;
  Duration whole_time_{};
  MemoryCopies::Contents expected_;
  MemoryCopies::Contents found_;
};

class VerifiedRequest final : public Request {
 public:
  VerifiedRequest(Launch launch, const Geometry& geometry, Device& device)
      : launch_{launch.kernel, launch.original, launch.arguments, {}, launch.has_local_size, launch.pending_check},
        geometry_(geometry),
        device_(device),
        real_(launch_request(std::move(launch))) {}

  Work* prepare(JobState& job, const Constraints& constraints, bool is_following) override {
    // Its memory is ready only when the command in front of it has ended.
    if (!is_verified_ && (is_following || launch_.kernel->traits() == nullptr || !verify())) return nullptr;
    return real_->prepare(job, constraints, is_following);
  }

  cl_event awaited_event() const override { return verification_ ? verification_->awaited_event() : nullptr; }

  Subject subject() const override { return real_->subject(); }
  bool is_waiting_for_build() const override {
    return is_verified_ ? real_->is_waiting_for_build() : launch_.kernel->traits() == nullptr;
  }
  bool has_more_work() override { return real_->has_more_work(); }
  bool fall_back(cl_int refusal) override { return real_->fall_back(refusal); }
  Error fail(const Error& cause, const Progress& progress) override { return real_->fail(cause, progress); }
  void end() override { real_->end(); }

 private:
  /// Returns whether verification has finished.
  bool verify() {
    WarningFilter& warnings = launch_.kernel->warnings;
    launch_.finish_check();
    try {
      if (!verification_) verification_.emplace(launch_, geometry_, device_);
      const std::optional<std::string> fault = verification_->advance();
      if (!fault) return false;
      if (fault->empty()) warnings.warn_once(Warning::verified, "gives the same results whole and sliced");
      if (!fault->empty()) warnings.warn_once(Warning::differs, *fault);
    } catch (const std::exception& error) {
      warnings.warn_once(Warning::not_verified, fmt::format("cannot be verified: {}", error.what()));
    }
    verification_.reset();
    return is_verified_ = true;
  }

  Launch launch_;  // The real request keeps what it names alive.
  const Geometry geometry_;
  Device& device_;
  const std::unique_ptr<Request> real_;
  std::optional<Verification> verification_;
  bool is_verified_ = false;
};

}  // namespace

bool is_due_for_verification(const Kernel& kernel) {
  return kernel.device.options.verify.value_or(false) && !kernel.info.is_exempt &&
         kernel.verified_launches < verified_launches;
}

std::unique_ptr<Request> verified_request(Launch launch, const Geometry& geometry, Device& device) {
  if (!is_due_for_verification(*launch.kernel) || geometry.total_groups() == 0)
    return launch_request(std::move(launch));
  ++launch.kernel->verified_launches;
  if (!device.has_warned_of_verification.exchange(true)) {
    device.setup.warn(fmt::format(
        "the first {} launches of each kernel are also run whole, to verify them. A long one can freeze the desktop, "
        "or be killed by the driver",
        verified_launches));
  }
  return std::make_unique<VerifiedRequest>(std::move(launch), geometry, device);
}

}  // namespace clslice
