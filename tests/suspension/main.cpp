// clslice-suspension: see docs/building.md.

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "random.hpp"
#include "support/counts.hpp"
#include "trial.hpp"

namespace clslice::suspension {
namespace {

constexpr std::uint64_t least_percent_suspended = 90;

struct Plan {
  std::uint64_t seed = 1;
  std::uint64_t count = 100;
  std::uint64_t fuels = 3;   ///< Suspended runs of each kernel. With none, only the generator is checked.
  std::uint64_t linked = 0;  ///< A fuel. Only programs of two units are then run, linked and through the layer.
  std::uint64_t print = 0;   ///< 1 for a digest of each plain result, 2 for the source as well.
};

char crash_note[64];

void note_crash(int number) {
  std::signal(number, SIG_DFL);
  [[maybe_unused]] const ssize_t written = write(STDOUT_FILENO, crash_note, std::strlen(crash_note));
  std::raise(number);
}

std::uint32_t digest(const Result& result) {
  std::uint32_t hash = 0;
  for (const cl_uint value : result) hash = Random(std::uint64_t{hash} << 32 | value).next();
  return hash;
}

/// Without its numbers, so that seeds and lines do not make one reason into many.
std::string generalised(const std::string& reason) {
  std::string text;
  for (const char letter : reason) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || text.empty() || text.back() != '#') text += is_digit ? '#' : letter;
  }
  return text;
}

class Comparison {
 public:
  explicit Comparison(const Plan& plan) : plan_(plan) {
    setenv("CLSLICE_SUSPEND", "always", 1);
    options_.budget = std::chrono::seconds(10);  // Only fuel and max_groups are to end a slice.
    options_.on_warning = [this](const std::string& text) {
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

  bool run() {
    const testing::Rig rig;
    fmt::print("Device: {}\n", rig.device.getInfo<CL_DEVICE_NAME>());
    if (plan_.linked != 0) exempt(rig.queue);
    for (std::uint64_t seed = plan_.seed; kernels_ < plan_.count; ++seed) {
      const Subject subject = generate(seed);
      if (plan_.linked != 0 && subject.units.size() < 2) continue;
      ++kernels_;
      *fmt::format_to(crash_note, "Seed {} crashed\n", seed) = '\0';
      try {
        compare(rig, seed, subject);
      } catch (const std::exception& error) {
        fmt::print("Seed {} failed: {}\n", seed, error.what());
        ++failures_;
      }
    }

    for (const auto& [reason, seeds] : unsuspended_) {
      fmt::print("{} not suspended, as seed {}: {}\n", seeds.size(), seeds.front(), reason);
    }
    fmt::print("{} kernels, {} suspended, {} mismatches, {} failures\n", kernels_, suspended_, mismatches_, failures_);
    const bool has_enough = plan_.fuels == 0 || suspended_ * 100 >= kernels_ * least_percent_suspended;
    if (!has_enough) fmt::print("Under {}% were suspended\n", least_percent_suspended);
    return has_enough && mismatches_ == 0 && failures_ == 0;
  }

 private:
  void compare(const testing::Rig& rig, std::uint64_t seed, const Subject& subject) {
    if (plan_.print > 1) {
      if (!subject.header.empty()) fmt::print("// {}\n{}\n", header_name, subject.header);
      for (const std::string& unit : subject.units) fmt::print("{}\n", unit);
    }
    Trial trial(rig, subject, plan_.linked != 0);
    const Result plain = trial.run(rig.queue);
    if (plan_.print > 0) fmt::print("Seed {} gives {:08x}\n", seed, digest(plain));
    if (plan_.fuels == 0) return;

    const auto check = [&](const Result& result, std::uint64_t fuel) {
      if (result == plain) return;
      fmt::print("Seed {} differs with fuel {} and max_groups {}: {}\n", seed, fuel, *options_.max_groups,
                 trial.difference(plain, result));
      ++mismatches_;
    };
    bool is_suspended = true;
    if (plan_.linked != 0) {
      slices_ = 0;
      check(trial.run(cl::CommandQueue(rig.context, rig.device)), plan_.linked);
      is_suspended = slices_ > subject.total_groups();  // The layer gives no statistics.
    } else {
      Random random(~seed);
      for (std::uint64_t round = 0; round < plan_.fuels; ++round) {
        const unsigned fuel = round == 0 ? 1 : round % 2 == 1 ? random.between(2, 6) : random.between(7, 100);
        setenv("CLSLICE_MAX_FUEL", std::to_string(fuel).c_str(), 1);
        options_.max_groups = random.between(1, static_cast<unsigned>(subject.total_groups()));
        Dispatcher dispatcher(options_);
        Statistics statistics;
        check(trial.run(dispatcher, statistics), fuel);
        is_suspended = is_suspended && statistics.slice_iterations != 0;
      }
    }

    const std::lock_guard lock(mutex_);
    const std::string warning = std::exchange(warning_, "");
    if (is_suspended) {
      ++suspended_;
    } else {
      unsuspended_[warning.empty() ? "no warning" : generalised(warning)].push_back(seed);
    }
  }

  const Plan plan_;
  Options options_;
  std::uint64_t kernels_ = 0;
  std::uint64_t suspended_ = 0;
  std::uint64_t mismatches_ = 0;
  std::uint64_t failures_ = 0;
  std::map<std::string, std::vector<std::uint64_t>> unsuspended_;
  std::atomic<std::uint64_t> slices_{0};
  std::mutex mutex_;
  std::string warning_;  // The first about the current kernel.
};

}  // namespace
}  // namespace clslice::suspension

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  clslice::suspension::Plan plan;
  clslice::testing::read_counts(argc, argv,
                                {{"seed", &plan.seed},
                                 {"count", &plan.count},
                                 {"fuels", &plan.fuels},
                                 {"linked", &plan.linked},
                                 {"print", &plan.print}});
  for (const int number : {SIGSEGV, SIGABRT, SIGILL}) std::signal(number, clslice::suspension::note_crash);
  try {
    // Never destroyed, because the layer cannot be taken out, and keeps its callbacks.
    static auto* const comparison = new clslice::suspension::Comparison(plan);
    return comparison->run() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print("{}\n", error.what());
    return 1;
  }
}
