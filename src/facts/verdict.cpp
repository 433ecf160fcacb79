#include "facts/verdict.hpp"

#include <fmt/core.h>

#include <array>
#include <tuple>
#include <utility>

namespace clslice {
namespace {

std::string cited(const Finding& finding) {
  const std::string place = place_text(finding);
  return place.empty() ? finding.what : fmt::format("{} ({})", finding.what, place);
}

std::pair<Route, std::string> route_by_facts(const KernelFacts& kernel, Circumstances circumstances) {
  const bool has_source = circumstances.has_source;
  if (!kernel.obstacles.empty()) {
    return {Route::whole, "it has what no slice can correct: " + cited(kernel.obstacles.front())};
  }
  if (kernel.has_marked_loop && kernel.program_variables.empty() && has_source) {
    return {Route::prelude, "it has a marked loop, which only the prelude can suspend"};
  }
  if (!kernel.program_variables.empty() && !circumstances.has_variables) {
    return {Route::whole,
            fmt::format(
                "the device does not promise that slices share the program-scope variable {}; pass a buffer instead",
                cited(kernel.program_variables.front()))};
  }
  if (kernel.range_queries.empty()) return {Route::offsets, "it uses nothing that a global offset changes"};

  const std::string need = "it needs a twin for " + cited(kernel.range_queries.front());
  if (!has_source) return {Route::whole, need + ", and SPIR-V has no source to build one from"};
  if (!kernel.program_variables.empty()) {
    return {Route::whole,
            fmt::format("{}, and a twin would not share the program-scope variable {}; pass a buffer instead", need,
                        cited(kernel.program_variables.front()))};
  }
  if (kernel.twin_source.empty()) return {Route::prelude, need + ", and its source could not be rewritten"};
  return {Route::rewritten, need};
}

std::pair<Verdict::Work, std::string> work_by_facts(const KernelFacts& kernel) {
  using Work = Verdict::Work;
  if (!kernel.data_dependent_work.empty()) {
    return {Work::data_dependent, "its work may depend on memory: " + cited(kernel.data_dependent_work.front())};
  }
  if (!kernel.item_work) return {Work::data_dependent, "no bound on its work was found"};
  return {Work::bounded, kernel.loops.empty() ? "it has no loop" : "its arguments and sizes bound each of its loops"};
}

}  // namespace

Verdict verdict_on(const ProgramFacts& program, const std::string& kernel_name, Circumstances circumstances) {
  const bool has_source = circumstances.has_source;
  Verdict verdict;
  const auto found = program.kernels.find(kernel_name);
  if (!program.failure.empty() || found == program.kernels.end()) {
    verdict.route = has_source ? Route::prelude : Route::whole;
    verdict.reason = program.failure.empty() ? "it was not found when its program was read"
                                             : "its program was not read: " + program.failure;
    verdict.work_reason = "nothing is known of its loops";
    return verdict;
  }

  const KernelFacts& kernel = found->second;
  std::tie(verdict.route, verdict.reason) = route_by_facts(kernel, circumstances);
  std::tie(verdict.work, verdict.work_reason) = work_by_facts(kernel);
  verdict.samples_large_ranges = has_source && may_sample(kernel) && kernel.waits_across_groups.empty();
  if (verdict.samples_large_ranges) {
    verdict.sampling_reason = "its work may vary along its range: " + cited(kernel.uneven_work.front());
  }
  return verdict;
}

bool may_sample(const KernelFacts& kernel) {
  return !kernel.uneven_work.empty() && kernel.obstacles.empty() && kernel.program_variables.empty();
}

std::string suspension_obstacle(const KernelFacts& kernel) {
  if (!kernel.suspension.source.empty()) return "";
  if (kernel.has_marked_loop) return "it has a marked loop, and is resumed by its marks";
  return kernel.suspension.obstacle ? "it has " + cited(*kernel.suspension.obstacle)
                                    : "it has no loop that may be long";
}

const char* name_of(Verdict::Work work) {
  return std::array{"bounded", "data_dependent", "unknown"}.at(static_cast<std::size_t>(work));
}

std::string place_text(const Finding& finding) {
  if (finding.line == 0) return finding.file;
  return finding.file.empty() ? fmt::format("line {}", finding.line) : fmt::format("{}:{}", finding.file, finding.line);
}

}  // namespace clslice
