// Classifies inline assembly for NVIDIA's PTX, AMD's GCN and Intel's vISA by the words in its text.
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <string>

#include "compiler/analysis/builtins.hpp"
#include "compiler/analysis/patterns.hpp"

namespace clslice {
namespace {

/// Special registers that describe the range, and ways to reach code or arguments that the text does not show.
constexpr std::string_view words_for_ids =
    "*ctaid* *envreg* *gridid* *cluster* *group_id* *group_count* %r0 %r0.* %%r0 %%r0.* ttmp* s_getreg* s_load* "
    "s_swappc* s_setpc* s_call* call* fcall* ld.param* .include .incbin .byte .long .inst _z* *get_* .macro";

constexpr std::string_view words_for_lanes = "*tid* *lane* *warp* *dpp* row_* quad_perm* wave_* exec* *clock* *timer*";

constexpr std::string_view arithmetic_instructions =
    "v_* .reg mov.* add* sub* mul* mad* fma.* div.* rem.* and.* or.* xor.* not.* shl.* shr.* shf.* prmt.* lop3.* bfe.* "
    "bfi.* bfind.* brev.* popc.* clz.* cvt.* min.* max.* abs.* neg.* rcp.* sqrt.* rsqrt.* ex2.* lg2.* sin.* cos.* "
    "selp.* setp.* set.* slct.* dp2a.* dp4a.* vadd* vsub* vshl* vshr* vmad*";

/// AMD's hardware starts a kernel with its group's id in a numbered scalar register.
bool is_scalar_register(llvm::StringRef word) {
  return word.consume_front("s") && !word.empty() && (word.front() == '[' || llvm::all_of(word, llvm::isDigit));
}

Assembly judge_instruction(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words, " \t\r,{}()=+-|&!~<>");
  if (words.empty()) return Assembly::arithmetic;
  bool is_arithmetic = matches_any(words.front(), arithmetic_instructions);
  for (const llvm::StringRef word : words) {
    if (matches_any(word, words_for_ids) || is_scalar_register(word)) return Assembly::reads_ids;
    if (matches_any(word, words_for_lanes)) is_arithmetic = false;
  }
  return is_arithmetic ? Assembly::arithmetic : Assembly::opaque;
}

}  // namespace

Assembly assembly_of(const clang::AsmStmt& statement) {
  const auto* assembly = llvm::dyn_cast<clang::GCCAsmStmt>(&statement);
  if (assembly == nullptr) return Assembly::reads_ids;

  // A constraint in braces names a register.
  for (unsigned output = 0; output < assembly->getNumOutputs(); ++output) {
    if (assembly->getOutputConstraint(output).contains('{')) return Assembly::reads_ids;
  }
  Assembly worst = assembly->isAsmGoto() ? Assembly::opaque : Assembly::arithmetic;
  for (const clang::Expr* input : assembly->inputs()) {
    if (input->getType()->isPointerType() || input->isLValue()) worst = Assembly::opaque;
  }
  const std::string text = assembly->getAsmString()->getString().lower();
  llvm::SmallVector<llvm::StringRef> instructions;
  llvm::SplitString(text, instructions, ";\n");
  for (const llvm::StringRef instruction : instructions) worst = std::max(worst, judge_instruction(instruction));
  return worst;
}

}  // namespace clslice
