// Finds the facts of kernels in Clang's syntax trees.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "facts/facts.hpp"

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace clslice {

/// The most trips that each loop can make in one kernel, whatever its arguments. Loops with no such bound are absent.
using TripBounds = std::map<const clang::Stmt*, double>;

struct Analysis {
  std::map<std::string, KernelFacts> kernels;
  std::map<std::string, TripBounds> trip_bounds;  ///< For each kernel.
};

/// The facts of each kernel that the units of one link define, except their sources and `has_marked_loop`.
///
/// The units must have parsed without errors, and must follow these rules:
/// - Built-in functions are declared by Clang itself or in system headers. Any other without a body is an obstacle.
/// - The program's own macros are already expanded. Any that remain are assumed to be the language's or the driver's.
/// - Places are Clang's presumed locations. The program's own source is presumed to be in the file `own_source_name`.
Analysis analyse(const std::vector<clang::ASTContext*>& units);

/// It becomes an empty Finding::file, as an empty name also does.
inline constexpr const char* own_source_name = "<source>";

}  // namespace clslice
