// Detects what could make a twin that is built with the prelude behave differently from its original. If in doubt, the
// twin is refused.
#pragma once

#include <string_view>

#include "program/unit_text.hpp"

namespace clslice {

/// Throws an Error, with a phrase for the user, if the unit could detect `prelude`, bypass it, or change it.
void check_against_prelude(const UnitText& unit, std::string_view prelude);

/// Whether it may define a writable variable that outlives a launch, in a language that has them.
bool may_define_variables(UnitText& unit);

}  // namespace clslice
