// The functions that the real library exports and that entries.def does not list, such as clImportMemoryARM.
//
// A program finds them with dlsym on the stand-in's handle, which looks only in the stand-in's own symbol table. Their
// names are not known when the stand-in is built, so that table has spare symbols, which are renamed at load time.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace clslice::stand_in {

/// Exports those of `names` that the stand-in lacks. Each forwards to what the layer's clGetExtensionFunctionAddress
/// gives for it at its first call, so the layer learns that it is used. Call this once, while the stand-in is being
/// loaded. Returns the names that it could not export.
std::set<std::string> export_vendor_functions(std::set<std::string> names);

/// Whether that call exported it.
bool is_vendor_function(std::string_view name);

}  // namespace clslice::stand_in
