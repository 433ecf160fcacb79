#pragma once

#include <vector>

#include "compiler/analysis/analysis.hpp"
#include "compiler/parsed_unit.hpp"

namespace clslice {

/// Completes the analysis's facts with `has_marked_loop`, the sources of single kernels, and the options for those.
void add_twins(const Question& question, const std::vector<ParsedUnit>& units, const Analysis& analysis,
               ProgramFacts& facts);

}  // namespace clslice
