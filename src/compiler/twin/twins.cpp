#include "compiler/twin/twins.hpp"

#include "compiler/suspend/suspending_source.hpp"
#include "compiler/twin/merge.hpp"
#include "compiler/twin/range_queries.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

/// Kernels that share large helpers each repeat them. Past this many bytes in all, the rest are left to the prelude.
constexpr std::size_t most_twin_bytes = most_message_bytes / 4;

void find_marked_loops(const Outline& outline, ProgramFacts& facts) {
  const auto is_marked = [](const Outline::Item& item) { return item.has_loop_marks; };
  if (std::none_of(outline.items().begin(), outline.items().end(), is_marked)) return;
  for (const auto& [name, kernel] : outline.kernels()) {
    const auto found = facts.kernels.find(name);
    if (found == facts.kernels.end()) continue;
    for (const std::size_t index : outline.needed_by(*kernel)) {
      found->second.has_marked_loop |= is_marked(outline.items()[index]);
    }
  }
}

/// The options with which a single build is equivalent to the program's compiles and its link, if there are any.
std::optional<BuildOptions> common_options(const Recipe& recipe) {
  for (const std::string& option : split(recipe.link_options.value_or(""), " \t\r\n")) {
    if (option != "-create-library" && option != "-enable-link-options") return std::nullopt;
  }
  BuildOptions first(recipe.units.front().options, QuotedValues::unquoted);
  for (const Recipe::Unit& unit : recipe.units) {
    if (BuildOptions(unit.options, QuotedValues::unquoted).remaining != first.remaining) return std::nullopt;
  }
  return first;
}

/// This obstacle is reported unless the kernel is rewritten after all.
std::optional<Finding> obstacle_to_any_twin(const KernelFacts& kernel) {
  if (kernel.loops.empty()) return std::nullopt;
  if (!kernel.obstacles.empty()) return kernel.obstacles.front();
  Finding finding = kernel.program_variables.empty() ? kernel.place : kernel.program_variables.front();
  finding.what = kernel.program_variables.empty() ? "a source that cannot be rewritten faithfully, or is too large"
                                                  : "the program-scope variable " + finding.what;
  return finding;
}

void write_sources(const Question& question, const Outline& outline, const Analysis& analysis, ProgramFacts& facts) {
  std::size_t bytes = 0;
  for (auto& [name, kernel] : facts.kernels) {
    const auto definition = outline.kernels().find(name);
    const bool can_have_twin = kernel.obstacles.empty() && kernel.program_variables.empty() && !kernel.has_marked_loop;
    if (definition == outline.kernels().end() || !can_have_twin || bytes > most_twin_bytes) continue;
    kernel.suspension =
        suspension_of(outline, *definition->second, analysis.trip_bounds.at(name), question.may_keep_barriers);
    bytes += kernel.suspension.source.size();
    if (kernel.range_queries.empty() && kernel.uneven_work.empty()) continue;

    Excerpt excerpt(outline, outline.needed_by(*definition->second));
    if (llvm::any_of(excerpt.items(), [](const Outline::Item* item) { return !item->unseen_calls.empty(); })) continue;
    if (!kernel.uneven_work.empty()) kernel.own_source = excerpt.text();
    if (!kernel.range_queries.empty()) {
      const std::optional<std::string> functions = correct_range_queries(excerpt, *definition->second);
      if (functions) kernel.twin_source = *functions + excerpt.text();
    }
    bytes += kernel.own_source.size() + kernel.twin_source.size();
  }
}

}  // namespace

void add_twins(const Question& question, const std::vector<ParsedUnit>& units, const Analysis& analysis,
               ProgramFacts& facts) {
  const std::vector<Outline> outlines(units.begin(), units.end());
  for (auto& [name, kernel] : facts.kernels) kernel.suspension.obstacle = obstacle_to_any_twin(kernel);
  for (const Outline& outline : outlines) find_marked_loops(outline, facts);

  const std::optional<BuildOptions> options = common_options(question.recipe);
  if (!options || !std::all_of(units.begin(), units.end(), std::mem_fn(&ParsedUnit::is_faithful))) return;
  facts.twin_options = options->remaining;
  if (units.size() == 1) {
    write_sources(question, outlines.front(), analysis, facts);
  } else if (std::optional<FlatSource> merged = merge_units(outlines)) {
    try {
      const ParsedUnit whole(std::move(*merged), *options, question);
      write_sources(question, Outline(whole), analyse({&whole.tree()}), facts);
    } catch (const Error&) {
      // The units use one name for different things, so the prelude must be used.
    }
  }
}

}  // namespace clslice
