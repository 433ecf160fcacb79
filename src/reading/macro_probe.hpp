// Asks the driver's preprocessor about macros. The *macro probe* is a program of empty kernels whose names encode the
// answers as bits. It is only built, never launched, and reading it needs only OpenCL 1.1.
#pragma once

#include <CL/cl.h>

#include <map>
#include <string>
#include <string_view>

#include "facts/protocol.hpp"

namespace clslice {

/// Each name maps to whether its value is needed, as in Answer::open_macros.
using MacroNames = std::map<std::string, bool>;
using DriverMacros = std::map<std::string, DriverMacro>;

/// What many programs test. A probe costs nearly the same however much it asks, so the first one asks these too.
MacroNames well_known_macros();

/// False for the macros that the language or the compiler defines as a real number, a pointer or a string. A probe for
/// the value of one fails, and some drivers then print their count of errors to the program's stderr.
bool may_be_whole_number(std::string_view name);

/// A recipe with no source and with the options of `unit`, except those that cannot change what the driver defines:
/// paths, warnings, and the program's own macros. So most of a host's programs share one probe.
Recipe probe_recipe(const Recipe& program, const Recipe::Unit& unit);

/// Builds a probe, and blocks. Throws Error.
DriverMacros probe_macros(cl_context context, cl_device_id device, Recipe probe, const MacroNames& names);

}  // namespace clslice
