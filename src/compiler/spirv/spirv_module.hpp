#pragma once

#include <cstdint>
#include <map>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clslice {

/// A SPIR-V module as a graph of what is declared outside functions: types, constants, variables and the functions.
struct SpirvModule {
  using Id = std::uint32_t;

  struct Node {
    spv::Op opcode = spv::Op::OpNop;  ///< Of its definition.
    std::string name;
    bool is_imported = false;
    std::vector<spv::BuiltIn> built_ins;  ///< Its own decoration, or those of its members.
    spv::StorageClass storage = spv::StorageClass::Max;

    /// Every id that its definition mentions, which for a function includes the body, and its decoration groups.
    std::vector<Id> uses;

    std::vector<Id> parameters;
    bool has_body = false;
    std::vector<spv::Op> instructions;  ///< Of the body.
  };

  /// Throws Error.
  explicit SpirvModule(std::string_view bytes);

  std::unordered_map<Id, Node> nodes;
  std::multimap<std::string, Id> kernels;
};

}  // namespace clslice
