// Small questions about types. An array is judged by its elements.
#pragma once

#include <clang/AST/ASTContext.h>

namespace clslice::suspend {

bool is_in_local_memory(clang::QualType type);
bool holds_pointer(clang::QualType type);

/// Whether some of its bytes belong to no member or lane.
bool has_padding(clang::QualType type, const clang::ASTContext& unit);

}  // namespace clslice::suspend
