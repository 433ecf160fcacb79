#pragma once

#include <optional>
#include <vector>

#include "compiler/twin/outline.hpp"

namespace clslice {

/// The units of a link as one source, in which declarations that they share through headers appear once. Empty if one
/// unit could change the meaning of another. Names that clash are left for the parser to find.
std::optional<FlatSource> merge_units(const std::vector<Outline>& units);

}  // namespace clslice
