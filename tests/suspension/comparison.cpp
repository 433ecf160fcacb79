#include "comparison.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <optional>
#include <utility>

#include "random.hpp"
#include "trial.hpp"

namespace clslice::suspension {
namespace {

// Only so that a hang ends. Neither is a measure of speed.
constexpr unsigned plain_seconds = 30;
constexpr unsigned suspended_seconds = 180;

std::uint32_t digest(const Result& result) {
  std::uint32_t hash = 0;
  for (const cl_uint value : result) hash = Random(std::uint64_t{hash} << 32 | value).next();
  return hash;
}

/// The digest of the plain result on the driver that REFERENCE_VENDORS names, if it names one.
std::optional<std::uint32_t> reference_digest(std::uint64_t seed) {
  if (std::getenv("REFERENCE_VENDORS") == nullptr) return std::nullopt;
  const std::string command = fmt::format(
      R"(OCL_ICD_VENDORS="$REFERENCE_VENDORS" /proc/{}/exe seed={} count=1 fuels=0 print=1)", getpid(), seed);
  std::FILE* output = popen(command.c_str(), "r");
  if (output == nullptr) return std::nullopt;
  std::optional<std::uint32_t> found;
  const std::string format = fmt::format("Seed {} gives %x", seed);
  for (char line[256]; std::fgets(line, sizeof(line), output) != nullptr;) {
    if (unsigned value = 0; std::sscanf(line, format.c_str(), &value) == 1) found = value;
  }
  pclose(output);
  return found;
}

bool mishandles(const testing::Rig& rig, const Hazards& hazards) {
  if (rig.is_on("Portable")) return hazards.branches_around_barriers || hazards.switches;
  return rig.is_on("rusticl") && (hazards.overwrites || hazards.changes_record_parameters || hazards.passes_images);
}

class Comparison {
 public:
  Comparison(const Plan& plan, Report report) : plan_(plan), report_(std::move(report)) {
    setenv("CLSLICE_SUSPEND", "always", 1);
    options_.budget = std::chrono::seconds(2);  // Only fuel and max_groups are to end a slice.
    options_.on_warning = [this](const std::string& text) {
      // On a GPU that budget draws a warning, which would hide the reason why a kernel was not suspended.
      if (text.rfind("a budget of", 0) == 0) return;
      const std::lock_guard lock(mutex_);
      if (warning_.empty()) warning_ = text;
    };
    if (plan.linked == 0) return;
    // Only the layer sees the units of a link, and it reads its options once.
    setenv("CLSLICE_MAX_FUEL", std::to_string(plan.linked).c_str(), 1);
    options_.max_groups = 1;
    options_.on_slice = [this](const Slice& /*slice*/) { ++slices_; };
    intercept(options_);
  }

  void run() {
    const testing::Rig rig;
    fmt::print("Device: {}\n", rig.device.getInfo<CL_DEVICE_NAME>());
    if (plan_.linked != 0) exempt(rig.queue);
    for (std::uint64_t seed = plan_.seed, kernels = 0; kernels < plan_.count; ++seed) {
      const Subject subject = generate(seed);
      if (mishandles(rig, subject.hazards) || (plan_.linked != 0 && subject.units.size() < 2)) continue;
      ++kernels;
      try {
        compare(rig, seed, subject);
      } catch (const cl::Error& error) {
        report_(seed, Outcome::failure, fmt::format("{} gave {}", error.what(), error.err()));
      } catch (const std::exception& error) {
        report_(seed, Outcome::failure, error.what());
      }
      alarm(0);
    }
  }

 private:
  void compare(const testing::Rig& rig, std::uint64_t seed, const Subject& subject) {
    if (plan_.print > 1) {
      if (!subject.header.empty()) fmt::print("// {}\n{}\n", header_name, subject.header);
      for (const std::string& unit : subject.units) fmt::print("{}\n", unit);
    }
    report_(seed, Outcome::driver_fault, "the plain kernel crashes or hangs");
    alarm(plain_seconds);
    Trial trial(rig, subject, plan_.linked != 0);
    const Result plain = trial.run(rig.queue);
    if (plan_.print > 0) fmt::print("Seed {} gives {:08x}\n", seed, digest(plain));

    take_warning();
    bool is_suspended = plan_.fuels > 0;
    Random random(~seed);
    for (std::uint64_t round = 0; round < plan_.fuels; ++round) {
      std::uint64_t fuel = plan_.linked;
      if (plan_.linked == 0) {
        const std::uint64_t size = (seed + round) % 3;
        fuel = size == 0 ? 1 : size == 1 ? random.between(2, 6) : random.between(7, 100);
        options_.max_groups = random.between(1, static_cast<unsigned>(subject.total_groups()));
      }
      const std::string setting = fmt::format("with fuel {} and max_groups {}", fuel, *options_.max_groups);
      report_(seed, Outcome::failure, "a crash or a hang " + setting);
      alarm(suspended_seconds);
      const Result result =
          plan_.linked == 0 ? run_in_api(trial, fuel, is_suspended) : run_in_layer(rig, trial, subject, is_suspended);
      if (result != plain) {
        if (const auto right = reference_digest(seed); right && *right != digest(plain)) {
          return report_(seed, Outcome::driver_fault, "the plain result differs from the reference driver's");
        }
        return report_(seed, Outcome::mismatch, setting + ", " + trial.difference(plain, result));
      }
      if (plan_.linked != 0) break;
    }
    const std::string warning = take_warning();
    report_(seed, is_suspended ? Outcome::suspended : Outcome::not_suspended, warning.empty() ? "no warning" : warning);
  }

  Result run_in_api(Trial& trial, std::uint64_t fuel, bool& is_suspended) {
    setenv("CLSLICE_MAX_FUEL", std::to_string(fuel).c_str(), 1);
    Dispatcher dispatcher(options_);
    Statistics statistics;
    Result result = trial.run(dispatcher, statistics);
    if (statistics.slice_iterations == 0) is_suspended = false;
    return result;
  }

  Result run_in_layer(const testing::Rig& rig, Trial& trial, const Subject& subject, bool& is_suspended) {
    slices_ = 0;
    Result result = trial.run(cl::CommandQueue(rig.context, rig.device));
    is_suspended = slices_ > subject.total_groups();  // The layer gives no statistics.
    return result;
  }

  std::string take_warning() {
    const std::lock_guard lock(mutex_);
    return std::exchange(warning_, "");
  }

  const Plan plan_;
  const Report report_;
  Options options_;
  std::atomic<std::uint64_t> slices_{0};
  std::mutex mutex_;
  std::string warning_;  // The first about the current kernel.
};

}  // namespace

void compare(const Plan& plan, const Report& report) {
  // Never destroyed, because the layer cannot be taken out, and keeps its callbacks.
  static auto* const comparison = new Comparison(plan, report);
  comparison->run();
}

}  // namespace clslice::suspension
