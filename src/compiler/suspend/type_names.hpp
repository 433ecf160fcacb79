#pragma once

#include <clang/AST/ASTContext.h>

#include <map>
#include <string>

namespace clslice::suspend {

/// Writes types as OpenCL C that any driver accepts, which Clang's own printer does not.
class TypeNames {
 public:
  explicit TypeNames(clang::ASTContext& unit) : unit_(unit) {}

  /// `declarator` with the type around it. With none, the type as a cast has it. Throws Refusal, with no place.
  std::string declare(clang::QualType type, const std::string& declarator = "") const;

  /// Without const, restrict and its address space, so that it can be declared anywhere and then assigned.
  clang::QualType assignable(clang::QualType type) const;

  /// A pointer to bytes, in the address space that `pointer` leads to.
  std::string byte_pointer(clang::QualType pointer) const { return space_of(pointer->getPointeeType()) + "uchar*"; }

  /// For a struct, union or enum that has no name of its own.
  void give_name(const clang::TagDecl& tag, std::string name) { given_names_[&tag] = std::move(name); }

 private:
  std::string space_of(clang::QualType type) const;
  std::string qualifiers_of(clang::QualType type) const;
  std::string name_of(clang::QualType type) const;

  clang::ASTContext& unit_;
  std::map<const clang::TagDecl*, std::string> given_names_;
};

}  // namespace clslice::suspend
