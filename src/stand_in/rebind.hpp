#pragma once

#include <map>
#include <string>

namespace clslice::stand_in {

/// Functions, by name.
using Bindings = std::map<std::string, void*, std::less<>>;

/// Makes every loaded object call these functions in place of the symbols of the same names.
void rebind_all_calls(const Bindings& bindings);

/// Makes the real library call its own functions.
///
/// A driver that calls its exported functions, as Oclgrind does, has had those calls bound to the stand-in, which came
/// first. They would go through the layer again, from inside the driver. RTLD_DEEPBIND would prevent that, but would
/// also separate the driver from the program's malloc, environ and std::cerr. So only these references are corrected.
void rebind_own_calls(const Bindings& bindings);

}  // namespace clslice::stand_in
