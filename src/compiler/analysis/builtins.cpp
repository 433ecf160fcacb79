#include "compiler/analysis/builtins.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <array>
#include <string>

#include "compiler/analysis/patterns.hpp"

namespace clslice {
namespace {

using BuiltinKind = Builtin::Kind;

struct BuiltinRule {
  std::string_view names;  ///< For matches_any().
  Builtin builtin;
};

/// The first rule that matches applies. The language's other functions are cheap and plain.
constexpr std::array<BuiltinRule, 13> language_rules{{
    {"enqueue_* get_kernel_* get_default_queue ndrange_* *_user_event* retain_event release_event "
     "capture_event_profiling_info",
     {BuiltinKind::enqueue}},
    {"async_work_group_copy async_work_group_strided_copy", {BuiltinKind::group_copy, 8}},
    {"async_*", {BuiltinKind::unknown}},
    {"*barrier *sub_group* *work_group_* wait_group_events", {BuiltinKind::group, 16}},
    {"*mem_fence atomic_work_item_fence *_pipe get_pipe_*", {BuiltinKind::wait, 16}},
    {"atomic_* atom_*", {BuiltinKind::atomic, 32}},
    {"printf", {BuiltinKind::plain, 1000}},
    {"read_image* write_image*", {BuiltinKind::plain, 8}},
    {"vload* vstore* native_* half_* fast_* sqrt rsqrt length distance normalize cross smoothstep",
     {BuiltinKind::plain, 4}},
    {"sin* cos* tan* asin* acos* atan* exp* log* cbrt hypot fmod remainder remquo", {BuiltinKind::plain, 20}},
    {"pow* rootn erf* lgamma* tgamma", {BuiltinKind::plain, 40}},
    {"get_image_* get_fence", {BuiltinKind::plain}},
    {"get_*", {BuiltinKind::unknown}},
}};

/// For names that a vendor's compiler or library defines. Any other such name is unknown.
constexpr std::array<BuiltinRule, 3> vendor_rules{{
    {"amdgcn_align* amdgcn_perm amdgcn_ubfe amdgcn_sbfe amdgcn_rcp* amdgcn_rsq* amdgcn_sqrt* amdgcn_fract* "
     "amdgcn_ldexp* amdgcn_frexp* amdgcn_sin* amdgcn_cos* amdgcn_log* amdgcn_exp2* amdgcn_fmed3* amdgcn_div_* "
     "amdgcn_class* amdgcn_sad_* amdgcn_lerp amdgcn_sdot* amdgcn_udot* amdgcn_fdot* amdgcn_cvt_* nvvm_prmt nvvm_mul* "
     "nvvm_add_* nvvm_fma* nvvm_rcp_* nvvm_sqrt_* nvvm_rsqrt_* nvvm_ex2_* nvvm_lg2_* nvvm_sin_* nvvm_cos_* nvvm_div_*",
     {BuiltinKind::plain}},
    {"ocml_*", {BuiltinKind::plain, 20}},
    {"amdgcn_workitem_id_* amdgcn_ds_*permute amdgcn_ds_swizzle amdgcn_*_dpp* amdgcn_read*lane amdgcn_permlane* "
     "amdgcn_mbcnt_* amdgcn_ballot* amdgcn_*_barrier amdgcn_mfma_* amdgcn_wmma_* nvvm_read_ptx_sreg_tid_* "
     "nvvm_read_ptx_sreg_ntid_* nvvm_read_ptx_sreg_lane* nvvm_shfl_* nvvm_vote_* nvvm_bar_* syncthreads",
     {BuiltinKind::group, 4}},
}};

/// For Clang's own built-ins that belong to no target.
constexpr std::array<BuiltinRule, 4> compiler_rules{{
    {"sync_* atomic_* c11_atomic_* opencl_atomic_*", {BuiltinKind::wait, 32}},
    {"memcpy* memmove memset* memcmp", {BuiltinKind::copy, 2}},
    {"printf", {BuiltinKind::plain, 1000}},
    {"mem* wmem* str* wcs* bcmp bcopy bzero *jmp *_address", {BuiltinKind::unknown}},
}};

template <typename Rules>
Builtin look_up(const Rules& rules, std::string_view name, BuiltinKind otherwise) {
  for (const BuiltinRule& rule : rules) {
    if (matches_any(name, rule.names)) return rule.builtin;
  }
  return {otherwise};
}

std::string_view without_prefix(std::string_view name) {
  for (const std::string_view prefix : {"__builtin_", "__", "llvm_"}) {
    if (name.substr(0, prefix.size()) == prefix) return name.substr(prefix.size());
  }
  return name;
}

bool is_declared_by_language(const clang::FunctionDecl& function) {
  const clang::FunctionDecl& first = *function.getFirstDecl();
  return first.isImplicit() ? first.hasPrototype()
                            : first.getASTContext().getSourceManager().isInSystemHeader(first.getLocation());
}

}  // namespace

std::optional<WorkItemFunction> work_item_function(std::string_view name) {
  constexpr std::array<std::string_view, 11> names{
      "get_work_dim",    "get_global_id",           "get_local_id",        "get_local_linear_id",
      "get_local_size",  "get_enqueued_local_size", "get_group_id",        "get_num_groups",
      "get_global_size", "get_global_offset",       "get_global_linear_id"};
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<WorkItemFunction>(found - names.begin());
}

std::optional<WorkItemFunction> work_item_function(const Call& call) {
  if (call.callee == nullptr || call.definition != nullptr) return std::nullopt;
  const auto function = work_item_function(call.callee->getNameAsString());
  return function && builtin_of(*call.callee).kind == BuiltinKind::work_item ? function : std::nullopt;
}

Builtin builtin_of(const clang::FunctionDecl& callee) {
  if (const auto* label = callee.getMostRecentDecl()->getAttr<clang::AsmLabelAttr>()) {
    std::string symbol = label->getLabel().str();
    std::replace(symbol.begin(), symbol.end(), '.', '_');
    return look_up(vendor_rules, without_prefix(symbol), BuiltinKind::unknown);
  }
  const std::string name = callee.getNameAsString();
  if (matches_any(name, "__*")) {
    const unsigned id = callee.getBuiltinID();
    if (id != 0 && id < clang::Builtin::FirstTSBuiltin) {
      return look_up(compiler_rules, without_prefix(name), BuiltinKind::plain);
    }
    return look_up(vendor_rules, without_prefix(name), BuiltinKind::unknown);
  }
  if (!is_declared_by_language(callee) && name != "printf") return {BuiltinKind::unknown};
  if (work_item_function(name)) return {BuiltinKind::work_item};
  return look_up(language_rules, name, BuiltinKind::plain);
}

}  // namespace clslice
