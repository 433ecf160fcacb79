#include "compiler/answer.hpp"

#include "compiler/analysis/analysis.hpp"
#include "compiler/parsed_unit.hpp"
#include "compiler/spirv/spirv.hpp"
#include "compiler/twin/twins.hpp"
#include "core/errors.hpp"

namespace clslice {
namespace {

/// Drivers treat quotes in options in two ways. The driver has built the source, so if only one of the two parses, the
/// driver used that one.
ParsedUnit read_unit(const Question& question, const Recipe::Unit& unit, Answer& answer, FileDigests& files) {
  std::vector<ParsedUnit> readings;
  std::exception_ptr first_error;
  for (const QuotedValues quoted_values : {QuotedValues::unquoted, QuotedValues::strings}) {
    const BuildOptions options(unit.options, quoted_values);
    try {
      FlatSource flat = flatten(question, unit, options, answer.open_macros, files);
      if (readings.empty() || readings.front().flat().text != flat.text) {
        readings.emplace_back(std::move(flat), options, question);
      }
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
    if (!options.has_quoted_values) break;
  }
  if (readings.empty()) std::rethrow_exception(first_error);
  if (readings.size() > 1) throw bad_input("drivers differ in how they read the quotes in its -D options");
  return std::move(readings.front());
}

}  // namespace

Answer answer(const Question& question) {
  if (!question.il.empty()) return {{}, {}, read_spirv(question.il)};
  Answer result;
  FileDigests files;
  std::vector<ParsedUnit> units;
  // A unit that fails does not stop the others, so that one round finds the open macros of all.
  for (const Recipe::Unit& unit : question.recipe.units) {
    try {
      units.push_back(read_unit(question, unit, result, files));
    } catch (const Error& error) {
      if (result.facts.failure.empty()) result.facts.failure = error.what();
    }
  }
  for (const auto& [path, digest] : files) result.files.push_back({path, digest});
  if (question.recipe.units.empty()) result.facts.failure = "it has no source";
  if (!result.facts.failure.empty()) return result;

  std::vector<clang::ASTContext*> trees;
  trees.reserve(units.size());
  for (const ParsedUnit& unit : units) trees.push_back(&unit.tree());
  Analysis analysis = analyse(trees);
  result.facts.kernels = std::move(analysis.kernels);
  add_twins(question, units, analysis, result.facts);
  return result;
}

}  // namespace clslice
