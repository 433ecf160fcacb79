#pragma once

#include <map>

namespace clslice::stand_in {

/// From each of the stand-in's functions to the real library's function of that name.
using Bindings = std::map<void*, void*>;

/// Makes the real library call its own functions.
///
/// A driver that calls its exported functions, as Oclgrind does, has had those calls bound to the stand-in, which came
/// first. They would go through the layer again, from inside the driver. RTLD_DEEPBIND would prevent that, but would
/// also part the driver from the program's malloc, environ and std::cerr. So only these references are put right.
void rebind_own_calls(const Bindings& bindings);

}  // namespace clslice::stand_in
