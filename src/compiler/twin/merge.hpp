#pragma once

#include <optional>
#include <vector>

#include "compiler/twin/outline.hpp"

namespace clslice {

/// The units of a link as one source, in which what they share through headers stands once. Nothing if one unit could
/// change what another means. Names that clash are left for the parser to find.
std::optional<FlatSource> merge_units(const std::vector<Outline>& units);

}  // namespace clslice
