#include "compiler/suspend/type_traits.hpp"

namespace clslice::suspend {

bool is_in_local_memory(clang::QualType type) {
  const clang::ArrayType* array = type->getAsArrayTypeUnsafe();
  return type.getAddressSpace() == clang::LangAS::opencl_local ||
         (array != nullptr && is_in_local_memory(array->getElementType()));
}

bool holds_pointer(clang::QualType type) {
  const clang::Type& element = *type->getBaseElementTypeUnsafe();
  const clang::RecordDecl* record = element.getAsRecordDecl();
  if (record == nullptr) return element.isPointerType();
  return llvm::any_of(record->fields(), [](const clang::FieldDecl* field) { return holds_pointer(field->getType()); });
}

bool has_padding(clang::QualType type, const clang::ASTContext& unit) {
  const clang::Type& element = *type->getBaseElementTypeUnsafe();
  if (const auto* vector = element.getAs<clang::VectorType>()) return vector->getNumElements() == 3;
  const clang::RecordDecl* record = element.getAsRecordDecl();
  if (record == nullptr || record->isUnion() || element.isIncompleteType()) return false;
  std::uint64_t bits = 0;
  for (const clang::FieldDecl* field : record->fields()) {
    if (has_padding(field->getType(), unit)) return true;
    bits += unit.getTypeSize(field->getType());
  }
  return bits != unit.getTypeSize(&element);
}

}  // namespace clslice::suspend
