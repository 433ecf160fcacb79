#include "compiler/suspend/state.hpp"

#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/used_lanes.hpp"

namespace clslice::suspend {
namespace {

constexpr std::uint64_t most_item_bytes = 1U << 20U;

// A private array stays in registers only if all of its indices are constants.
constexpr std::uint64_t most_unrolled_elements = 128;

/// A part of a variable, inside the loops over the arrays that it lies in.
struct Part {
  std::string lvalue;
  clang::QualType type;
  std::string index = "0";  ///< Its index among the `count` such parts.
  std::uint64_t count = 1;
  unsigned depth = 0;
};

class StateWriter {
 public:
  StateWriter(const std::vector<Tick>& stops, const Memory& memory, const TypeNames& types, Columns& columns)
      : stops_(stops), memory_(memory), types_(types), columns_(columns) {}

  State write() {
    for (const Variable& variable : memory_.variables) {
      if (llvm::none_of(stops_, [&](Tick stop) { return variable.must_be_saved_at(stop); })) continue;
      variable_ = &variable;
      has_kept_bytes_ = false;
      if (memory_.may_use_padding && variable.is_addressed && has_padding(variable.type, unit_)) {
        keep_bytes({variable.name, variable.type}, "");
        has_kept_bytes_ = true;
      }
      keep({variable.name, variable.type});
    }
    return state_;
  }

 private:
  [[noreturn]] void refuse(const std::string& construct) const { throw Refusal(construct, variable_->place); }

  void add_to_both(const std::string& code) {
    state_.save += code;
    state_.load += code;
  }

  std::string new_cell(clang::QualType type, const Part& part) {
    const auto bytes = static_cast<std::uint64_t>(unit_.getTypeSizeInChars(type).getQuantity());
    const std::string name = types_.declare(type);
    const std::uint64_t first = std::exchange(used_[name], used_[name] + part.count);
    const std::string offset = columns_.reserve(name, bytes, used_[name]);
    if (columns_.item_bytes() > most_item_bytes) refuse("over 1 MiB of private variables");
    return fmt::format("CLSLICE_CELL({}, {}, {}u + {})", name, offset, first, part.index);
  }

  void keep(const Part& part) {
    if (has_kept_bytes_ && !holds_pointer(part.type)) return;
    if (const clang::ConstantArrayType* array = unit_.getAsConstantArrayType(part.type)) {
      keep_elements(part, array->getElementType(), array->getSize().getZExtValue());
    } else if (const clang::RecordDecl* record = part.type->getAsRecordDecl()) {
      keep_record(part, *record);
    } else if (part.type->isPointerType()) {
      keep_pointer(part);
    } else if (part.type->isArithmeticType() || part.type->isExtVectorType()) {
      clang::QualType stored = part.type.getCanonicalType().getUnqualifiedType();
      if (const auto* enumeration = stored->getAs<clang::EnumType>()) stored = enumeration->getDecl()->getIntegerType();
      const std::string cell = new_cell(stored->isBooleanType() ? unit_.UnsignedCharTy : stored, part);
      state_.save += fmt::format("{} = {}; ", cell, without_unused_lanes(part));
      state_.load += fmt::format("{} = {}; ", part.lvalue, cell);
    } else {
      refuse("a variable of the type " + part.type.getUnqualifiedType().getAsString());
    }
  }

  std::string without_unused_lanes(const Part& part) const {
    const auto* vector = part.type->getAs<clang::ExtVectorType>();
    if (vector == nullptr || part.lvalue != variable_->name || variable_->declaration == nullptr) return part.lvalue;
    const Lanes used = used_lanes(*variable_->declaration);
    std::string lanes;
    bool has_unused = false;
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      has_unused |= !used[lane];
      lanes += (lane == 0 ? "" : ", ") + (used[lane] ? fmt::format("{}.s{:x}", part.lvalue, lane) : "0");
    }
    return has_unused ? fmt::format("({})({})", types_.declare(part.type.getUnqualifiedType()), lanes) : part.lvalue;
  }

  void keep_elements(const Part& array, clang::QualType element, std::uint64_t length) {
    const std::string counter = fmt::format("clslice_i{}", array.depth);
    const std::uint64_t count = array.count * length;
    add_to_both(fmt::format("{0}for (uint {1} = 0; {1} < {2}u; ++{1}) {{ ",
                            count <= most_unrolled_elements ? "_Pragma(\"unroll\") " : "", counter, length));
    keep({fmt::format("{}[{}]", array.lvalue, counter), element,
          fmt::format("({}) * {}u + {}", array.index, length, counter), count, array.depth + 1});
    add_to_both("} ");
  }

  /// `first_member` is for an anonymous union, which has no name to take the address by.
  void keep_bytes(Part part, const std::string& first_member) {
    part.lvalue = fmt::format("((uchar*)&{}{})", part.lvalue, first_member.empty() ? "" : "." + first_member);
    keep_elements(part, unit_.UnsignedCharTy,
                  static_cast<std::uint64_t>(unit_.getTypeSizeInChars(part.type).getQuantity()));
  }

  void keep_record(const Part& part, const clang::RecordDecl& record) {
    if (record.isUnion()) {
      if (holds_pointer(part.type)) refuse("a union that holds a pointer");
      if (record.field_empty()) return;
      const std::string first = record.field_begin()->getNameAsString();
      if (record.isAnonymousStructOrUnion() && first.empty()) refuse("nested anonymous members");
      return keep_bytes(part, first);
    }
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->getType().isConstQualified()) refuse("a struct with a const member");
      Part member = part;
      if (field->getIdentifier() != nullptr) member.lvalue += "." + field->getNameAsString();
      member.type = field->getType();
      keep(member);
    }
  }

  /// The addresses that a pointer may be an offset from.
  std::vector<std::string> bases_of(const Targets& targets, clang::LangAS space) const {
    if (targets.is_unknown && space == clang::LangAS::opencl_generic)
      refuse("a generic pointer whose target is not known");
    const auto is_candidate = [&](clang::QualType object) {
      const clang::LangAS its_space = unit_.getBaseElementType(object).getAddressSpace();
      return targets.is_unknown &&
             (its_space == clang::LangAS::Default ? clang::LangAS::opencl_private : its_space) == space;
    };
    std::vector<std::string> bases;
    for (unsigned index = 0; index < memory_.kernel.getNumParams(); ++index) {
      const clang::QualType type = memory_.kernel.getParamDecl(index)->getType();
      if (targets.arguments.count(index) != 0 || (type->isPointerType() && is_candidate(type->getPointeeType())))
        bases.push_back(argument_name(index));
    }
    for (const Variable& variable : memory_.variables) {
      if ((targets.variables.count(&variable) != 0 || (variable.is_addressed && is_candidate(variable.type))) &&
          llvm::any_of(stops_, [&](Tick stop) { return variable.is_in_scope_at(stop); })) {
        bases.push_back("&" + variable.name);
      }
    }
    for (const clang::VarDecl* constant : memory_.constants) {
      if (targets.constants.count(constant) != 0 ||
          (!constant->getType()->isSamplerT() && is_candidate(constant->getType())))
        bases.push_back("&" + constant->getNameAsString());
    }
    return bases;
  }

  // Addresses may differ from one launch to the next, so a pointer is saved as an offset. If it has several possible
  // bases, the nearest one below it is used.
  void keep_pointer(const Part& part) {
    Targets targets;
    if (part.lvalue == variable_->name) targets = targets_of(*variable_);
    targets.is_unknown |= part.lvalue != variable_->name;
    const clang::LangAS space = unit_.getBaseElementType(part.type->getPointeeType()).getAddressSpace();
    const std::vector<std::string> bases = bases_of(targets, space);
    const bool outlives_kernel = space == clang::LangAS::opencl_global || space == clang::LangAS::opencl_constant;
    if (bases.empty() && targets.is_unknown && outlives_kernel) refuse("a pointer whose target is not known");

    const std::string bytes = types_.byte_pointer(part.type);
    const std::string type = types_.declare(types_.assignable(part.type));
    const std::string offset = new_cell(unit_.getSizeType(), part);
    if (bases.size() == 1 && !targets.may_be_null && !targets.is_unknown) {
      state_.save += fmt::format("{} = CLSLICE_OFFSET_FROM({}, {}, {}); ", offset, bytes, bases.front(), part.lvalue);
      state_.load +=
          fmt::format("{} = ({})(({}){} + (ptrdiff_t){}); ", part.lvalue, type, bytes, bases.front(), offset);
      return;
    }
    const std::string choice = new_cell(unit_.UnsignedIntTy, part);
    state_.save += "{ uint clslice_base = 0; size_t clslice_offset = ~(size_t)0; ";
    state_.load += fmt::format("{} = 0; ", part.lvalue);
    for (std::size_t index = 0; index < bases.size(); ++index) {
      state_.save += fmt::format("CLSLICE_TRY_BASE({}u, CLSLICE_OFFSET_FROM({}, {}, {})) ", index + 1, bytes,
                                 bases[index], part.lvalue);
      state_.load += fmt::format("if ({} == {}u) {} = ({})(({}){} + (ptrdiff_t){}); ", choice, index + 1, part.lvalue,
                                 type, bytes, bases[index], offset);
    }
    state_.save +=
        fmt::format("{} = {} != 0 ? clslice_base : 0u; {} = clslice_offset; }} ", choice, part.lvalue, offset);
  }

  const std::vector<Tick>& stops_;
  const Memory& memory_;
  const TypeNames& types_;
  Columns& columns_;
  std::map<std::string, std::uint64_t> used_;  // Columns of each type.
  const clang::ASTContext& unit_ = memory_.kernel.getASTContext();
  const Variable* variable_ = nullptr;
  bool has_kept_bytes_ = false;  // The whole variable has been saved as bytes, so only its pointers remain.
  State state_;
};

}  // namespace

std::string Columns::reserve(const std::string& type, std::uint64_t cell_bytes, std::uint64_t count) {
  Run& run = runs_.try_emplace({cell_bytes, type}, Run{runs_.size()}).first->second;
  run.count = std::max(run.count, count);
  return fmt::format("CLSLICE_COLUMNS_{}", run.number);
}

std::uint64_t Columns::item_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [cell, run] : runs_) bytes += cell.first * run.count;
  return bytes;
}

std::string Columns::definitions() const {
  std::string text;
  std::uint64_t offset = 0;
  for (const auto& [cell, run] : runs_) {
    text += fmt::format("#define CLSLICE_COLUMNS_{} {}u\n", run.number, offset);
    offset += cell.first * run.count;
  }
  return text + fmt::format("#define CLSLICE_ITEM_BYTES {}u\n", offset);
}

std::string argument_name(unsigned index) { return fmt::format("clslice_argument_{}", index); }

State state_at(const std::vector<Tick>& stops, const Memory& memory, const TypeNames& types, Columns& columns) {
  return StateWriter(stops, memory, types, columns).write();
}

}  // namespace clslice::suspend
