#include "compiler/suspend/type_names.hpp"

#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"

namespace clslice::suspend {
namespace {

const char* scalar_name(clang::QualType type) {
  using Kind = clang::BuiltinType;
  static const std::map<Kind::Kind, const char*> names = {
      {Kind::Void, "void"},   {Kind::Bool, "bool"},    {Kind::Char_S, "char"},   {Kind::SChar, "signed char"},
      {Kind::UChar, "uchar"}, {Kind::Short, "short"},  {Kind::UShort, "ushort"}, {Kind::Int, "int"},
      {Kind::UInt, "uint"},   {Kind::Long, "long"},    {Kind::ULong, "ulong"},   {Kind::Half, "half"},
      {Kind::Float, "float"}, {Kind::Double, "double"}};
  const auto* builtin = type->getAs<clang::BuiltinType>();
  const auto found = builtin != nullptr ? names.find(builtin->getKind()) : names.end();
  return found != names.end() ? found->second : nullptr;
}

/// A typedef with an attribute may give the type another alignment, and so must be used by its name.
const clang::TypedefNameDecl* typedef_with_attributes(clang::QualType type) {
  for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<clang::TypedefType>()) {
    if (alias->getDecl()->hasAttrs() && !alias->getDecl()->isImplicit()) return alias->getDecl();
  }
  return nullptr;
}

}  // namespace

// Where the source omits a pointer's address space, a driver may treat it as generic although Clang did not.
std::string TypeNames::space_of(clang::QualType type) const {
  switch (type.getAddressSpace()) {
    case clang::LangAS::opencl_global:
      return "__global ";
    case clang::LangAS::opencl_local:
      return "__local ";
    case clang::LangAS::opencl_constant:
      return "__constant ";
    case clang::LangAS::opencl_private:
      return unit_.getLangOpts().OpenCLGenericAddressSpace || type->hasAttr(clang::attr::OpenCLPrivateAddressSpace)
                 ? "__private "
                 : "";
    default:
      return "";
  }
}

std::string TypeNames::qualifiers_of(clang::QualType type) const {
  return space_of(type) + (type.isConstQualified() ? "const " : "") + (type.isVolatileQualified() ? "volatile " : "");
}

std::string TypeNames::name_of(clang::QualType type) const {
  if (const char* name = scalar_name(type)) return name;
  if (const auto* vector = type->getAs<clang::ExtVectorType>()) {
    const clang::QualType lane = vector->getElementType();
    if (const char* name = lane->isCharType() && lane->isSignedIntegerType() ? "char" : scalar_name(lane))
      return fmt::format("{}{}", name, vector->getNumElements());
  }
  if (const clang::TagDecl* tag = type->getAsTagDecl()) {
    if (const auto given = given_names_.find(tag); given != given_names_.end()) return given->second;
    if (tag->getIdentifier() != nullptr) return tag->getKindName().str() + " " + tag->getNameAsString();
    if (const clang::TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl()) return alias->getNameAsString();
    if (const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(tag)) return name_of(enumeration->getIntegerType());
  }
  if (const auto* alias = type->getAs<clang::TypedefType>()) return alias->getDecl()->getNameAsString();
  throw Refusal("a variable of the type " + type.getUnqualifiedType().getAsString(), {});
}

std::string TypeNames::declare(clang::QualType type, const std::string& declarator) const {
  const std::string tail = declarator.empty() ? "" : " " + declarator;
  if (const auto* alias = typedef_with_attributes(type)) return qualifiers_of(type) + alias->getNameAsString() + tail;
  if (const clang::ConstantArrayType* array = unit_.getAsConstantArrayType(type))
    return declare(array->getElementType(), fmt::format("{}[{}]", declarator, array->getSize().getZExtValue()));
  if (!type->isPointerType()) return qualifiers_of(type) + name_of(type) + tail;
  const std::string pointer = "*" + qualifiers_of(type) + declarator;
  return declare(type->getPointeeType(), type->getPointeeType()->isArrayType() ? "(" + pointer + ")" : pointer);
}

clang::QualType TypeNames::assignable(clang::QualType type) const {
  clang::Qualifiers qualifiers;
  const clang::QualType bare = unit_.getUnqualifiedArrayType(type, qualifiers);
  return qualifiers.hasVolatile() ? bare.withVolatile() : bare;
}

}  // namespace clslice::suspend
