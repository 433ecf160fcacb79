#include "compiler/spirv/spirv.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "compiler/spirv/spirv_module.hpp"
#include "core/errors.hpp"

namespace clslice {
namespace {

struct SpirvQuery {
  spv::BuiltIn built_in;
  std::string_view name;      ///< Of the built-in.
  std::string_view function;  ///< OpenCL C's name for it.
  bool is_changed_by_offset;
};

constexpr std::array<SpirvQuery, 22> spirv_queries{{
    {spv::BuiltIn::WorkgroupId, "WorkgroupId", "get_group_id", true},
    {spv::BuiltIn::NumWorkgroups, "NumWorkgroups", "get_num_groups", true},
    {spv::BuiltIn::GlobalSize, "GlobalSize", "get_global_size", true},
    {spv::BuiltIn::GlobalOffset, "GlobalOffset", "get_global_offset", true},
    {spv::BuiltIn::GlobalLinearId, "GlobalLinearId", "get_global_linear_id", true},
    {spv::BuiltIn::GlobalInvocationId, "GlobalInvocationId", "get_global_id", false},
    {spv::BuiltIn::LocalInvocationId, "LocalInvocationId", "get_local_id", false},
    {spv::BuiltIn::LocalInvocationIndex, "LocalInvocationIndex", "get_local_linear_id", false},
    {spv::BuiltIn::WorkgroupSize, "WorkgroupSize", "get_local_size", false},
    {spv::BuiltIn::EnqueuedWorkgroupSize, "EnqueuedWorkgroupSize", "get_enqueued_local_size", false},
    {spv::BuiltIn::WorkDim, "WorkDim", "get_work_dim", false},
    {spv::BuiltIn::SubgroupSize, "SubgroupSize", "get_sub_group_size", false},
    {spv::BuiltIn::SubgroupMaxSize, "SubgroupMaxSize", "get_max_sub_group_size", false},
    {spv::BuiltIn::NumSubgroups, "NumSubgroups", "get_num_sub_groups", false},
    {spv::BuiltIn::NumEnqueuedSubgroups, "NumEnqueuedSubgroups", "get_enqueued_num_sub_groups", false},
    {spv::BuiltIn::SubgroupId, "SubgroupId", "get_sub_group_id", false},
    {spv::BuiltIn::SubgroupLocalInvocationId, "SubgroupLocalInvocationId", "get_sub_group_local_id", false},
    {spv::BuiltIn::SubgroupEqMask, "SubgroupEqMask", "get_sub_group_eq_mask", false},
    {spv::BuiltIn::SubgroupGeMask, "SubgroupGeMask", "get_sub_group_ge_mask", false},
    {spv::BuiltIn::SubgroupGtMask, "SubgroupGtMask", "get_sub_group_gt_mask", false},
    {spv::BuiltIn::SubgroupLeMask, "SubgroupLeMask", "get_sub_group_le_mask", false},
    {spv::BuiltIn::SubgroupLtMask, "SubgroupLtMask", "get_sub_group_lt_mask", false},
}};

void note_once(std::vector<Finding>& list, std::string_view what) {
  const auto is_it = [&](const Finding& finding) { return finding.what == what; };
  if (std::none_of(list.begin(), list.end(), is_it)) list.push_back({std::string(what), "", 0});
}

/// Notes the query that `matches` picks, or else `otherwise` as an obstacle.
template <class Matches>
void note_query(KernelFacts& kernel, const Matches& matches, const std::string& otherwise) {
  const auto* query = std::find_if(spirv_queries.begin(), spirv_queries.end(), matches);
  if (query == spirv_queries.end()) return note_once(kernel.obstacles, otherwise);
  if (query->is_changed_by_offset) note_once(kernel.range_queries, query->function);
}

/// Some producers leave a query as a call, which the driver resolves by its name, mangled or not.
void note_import(KernelFacts& kernel, const std::string& symbol) {
  const auto is_named = [&](const std::string& name) {
    const std::string mangled = fmt::format("_Z{}{}", name.size(), name);
    return symbol == name || (symbol.size() == mangled.size() + 1 && symbol.compare(0, mangled.size(), mangled) == 0);
  };
  const auto matches = [&](const SpirvQuery& query) {
    return is_named(std::string(query.function)) || is_named(fmt::format("__spirv_BuiltIn{}", query.name));
  };
  note_query(kernel, matches, fmt::format("'{}', which the module does not define", symbol));
}

void note_instruction(KernelFacts& kernel, spv::Op opcode) {
  if (opcode == spv::Op::OpEnqueueKernel || opcode == spv::Op::OpEnqueueMarker) {
    note_once(kernel.obstacles, "device-side enqueue");
  }
  if (opcode == spv::Op::OpAsmCallINTEL) note_once(kernel.obstacles, "inline assembly");
  if (opcode == spv::Op::OpFunctionPointerCallINTEL) note_once(kernel.obstacles, "a call through a pointer");
}

void note_node(KernelFacts& kernel, const SpirvModule::Node& node) {
  for (const spv::BuiltIn built_in : node.built_ins) {
    note_query(
        kernel, [&](const SpirvQuery& query) { return query.built_in == built_in; },
        fmt::format("SPIR-V's built-in variable {}", static_cast<unsigned>(built_in)));
  }
  for (const spv::Op opcode : node.instructions) note_instruction(kernel, opcode);

  const bool is_function = node.opcode == spv::Op::OpFunction;
  if (is_function ? !node.has_body : node.is_imported && node.built_ins.empty()) note_import(kernel, node.name);
  if (node.storage == spv::StorageClass::CrossWorkgroup) {
    note_once(kernel.program_variables, node.name.empty() ? "a variable with no name" : node.name);
  }
  if (node.opcode == spv::Op::OpExtInstImport && node.name != "OpenCL.std") {
    note_once(kernel.obstacles, fmt::format("the instruction set '{}'", node.name));
  }
}

void add_entry_point(KernelFacts& kernel, const SpirvModule& module, SpirvModule::Id entry) {
  const auto function = module.nodes.find(entry);
  if (function == module.nodes.end() || !function->second.has_body) {
    throw bad_input("its SPIR-V has no body for the kernel {}", kernel.place.what);
  }
  kernel.argument_names.clear();
  for (const SpirvModule::Id parameter : function->second.parameters) {
    const auto named = module.nodes.find(parameter);
    kernel.argument_names.push_back(named == module.nodes.end() ? "" : named->second.name);
  }

  std::unordered_set<SpirvModule::Id> reached{entry};
  for (std::vector<SpirvModule::Id> pending{entry}; !pending.empty();) {
    const SpirvModule::Node& node = module.nodes.at(pending.back());
    pending.pop_back();
    note_node(kernel, node);
    for (const SpirvModule::Id used : node.uses) {
      if (module.nodes.count(used) != 0 && reached.insert(used).second) pending.push_back(used);
    }
  }
}

}  // namespace

ProgramFacts read_spirv(std::string_view il) {
  ProgramFacts facts;
  try {
    const SpirvModule module(il);
    for (const auto& [name, entry] : module.kernels) {
      KernelFacts& kernel = facts.kernels[name];
      kernel.place.what = name;
      add_entry_point(kernel, module, entry);
      for (auto* list :
           {&kernel.waits_across_groups, &kernel.group_uses, &kernel.uneven_work, &kernel.data_dependent_work}) {
        note_once(*list, "assumed of all SPIR-V");
      }
    }
  } catch (const Error& error) {
    facts.kernels.clear();
    facts.failure = error.what();
  }
  return facts;
}

}  // namespace clslice
