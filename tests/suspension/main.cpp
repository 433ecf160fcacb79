// clslice-suspension: see docs/internals/building.md. The kernels run in a child process, which is replaced when it
// dies, since among thousands of them some crash or hang a driver.

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <vector>

#include "comparison.hpp"
#include "support/counts.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::suspension {
namespace {

constexpr std::uint64_t least_percent_suspended = 90;

struct Verdict {
  Outcome outcome;
  std::string reason;
};
using Verdicts = std::map<std::uint64_t, Verdict>;

[[noreturn]] void run_child(const Plan& plan, const std::filesystem::path& journal) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setenv("TMPDIR", journal.parent_path().c_str(), 1);  // So that a crash leaves nothing behind.
  std::ofstream file(journal);
  try {
    compare(plan, [&](std::uint64_t seed, Outcome outcome, std::string reason) {
      if (outcome == Outcome::mismatch) fmt::print("Seed {} differs {}\n", seed, reason);
      std::replace(reason.begin(), reason.end(), '\n', ' ');
      file << seed << ' ' << static_cast<int>(outcome) << ' ' << reason << std::endl;
    });
  } catch (const std::exception& error) {
    fmt::print("{}\n", error.what());
    std::_Exit(1);
  }
  std::_Exit(0);
}

Verdicts run_until_death(const Plan& plan) {
  const testing::TemporaryFolder folder;
  const std::filesystem::path journal = folder.path() / "journal";
  const pid_t child = fork();
  if (child == 0) run_child(plan, journal);
  if (child > 0) waitpid(child, nullptr, 0);

  Verdicts verdicts;
  std::ifstream file(journal);
  std::uint64_t seed = 0;
  int outcome = 0;
  for (std::string reason; std::getline(file >> seed >> outcome, reason);) {
    verdicts[seed] = {static_cast<Outcome>(outcome), std::string(trim(reason))};
  }
  return verdicts;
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

bool judge(const Plan& plan, const Verdicts& verdicts) {
  std::map<Outcome, std::uint64_t> totals;
  std::map<std::string, std::vector<std::uint64_t>> unsuspended;
  for (const auto& [seed, verdict] : verdicts) {
    ++totals[verdict.outcome];
    if (verdict.outcome == Outcome::not_suspended) unsuspended[generalised(verdict.reason)].push_back(seed);
    if (verdict.outcome == Outcome::driver_fault) fmt::print("Seed {} is not judged: {}\n", seed, verdict.reason);
    if (verdict.outcome == Outcome::failure) fmt::print("Seed {} failed: {}\n", seed, verdict.reason);
  }
  for (const auto& [reason, seeds] : unsuspended) {
    if (plan.fuels > 0) fmt::print("{} not suspended, such as seed {}: {}\n", seeds.size(), seeds.front(), reason);
  }
  fmt::print("{} kernels: {} suspended, {} not suspended, {} faults of the driver, {} mismatches, {} failures\n",
             verdicts.size(), totals[Outcome::suspended], totals[Outcome::not_suspended], totals[Outcome::driver_fault],
             totals[Outcome::mismatch], totals[Outcome::failure]);
  const bool has_enough = plan.fuels == 0 || totals[Outcome::suspended] * 100 >= plan.count * least_percent_suspended;
  if (!has_enough) fmt::print("Under {}% were suspended\n", least_percent_suspended);
  return has_enough && verdicts.size() == plan.count && totals[Outcome::mismatch] + totals[Outcome::failure] == 0;
}

bool run_all(const Plan& plan) {
  Verdicts verdicts;
  for (Plan rest = plan; rest.count > 0;) {
    const Verdicts more = run_until_death(rest);
    if (more.empty()) break;
    verdicts.insert(more.begin(), more.end());
    rest.seed = more.rbegin()->first + 1;
    rest.count -= more.size();
  }
  return judge(plan, verdicts);
}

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
  return clslice::suspension::run_all(plan) ? 0 : 1;
}
