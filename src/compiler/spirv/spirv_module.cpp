#include "compiler/spirv/spirv_module.hpp"

#include <spirv-tools/libspirv.h>

#include <cstring>
#include <memory>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

/// SPIRV-Tools has checked its operands against the grammar, and put its words in the host's order.
struct SpirvInstruction : spv_parsed_instruction_t {
  spv::Op op() const { return static_cast<spv::Op>(opcode); }
  std::uint32_t word(unsigned operand) const { return words[operands[operand].offset]; }

  std::string text(unsigned operand) const {
    std::string letters;
    for (unsigned at = 0; at < operands[operand].num_words * 4U; ++at) {
      letters += static_cast<char>(words[operands[operand].offset + at / 4] >> (at % 4 * 8));
    }
    return letters.substr(0, letters.find('\0'));
  }
};

class SpirvGatherer {
 public:
  explicit SpirvGatherer(SpirvModule& module) : module_(module) {}

  bool is_inside_function() const { return function_ != nullptr; }

  void add(const SpirvInstruction& instruction) {
    switch (instruction.op()) {
      case spv::Op::OpEntryPoint:
        if (spv::ExecutionModel{instruction.word(0)} != spv::ExecutionModel::Kernel) return;
        module_.kernels.emplace(instruction.text(2), instruction.word(1));
        return;
      case spv::Op::OpName:
        module_.nodes[instruction.word(0)].name = instruction.text(1);
        return;
      case spv::Op::OpDecorate:
        return decorate(instruction, 1);
      case spv::Op::OpMemberDecorate:
        return decorate(instruction, 2);
      case spv::Op::OpGroupDecorate:
      case spv::Op::OpGroupMemberDecorate:
        for (unsigned at = 1; at < instruction.num_operands; ++at) {
          if (instruction.operands[at].type != SPV_OPERAND_TYPE_ID) continue;
          module_.nodes[instruction.word(at)].uses.push_back(instruction.word(0));
        }
        return;
      case spv::Op::OpFunction:
        function_ = &module_.nodes[instruction.result_id];
        function_->opcode = instruction.op();
        return;
      case spv::Op::OpFunctionEnd:
        function_ = nullptr;
        return;
      default:
        return function_ != nullptr ? add_to_function(instruction) : define(instruction);
    }
  }

 private:
  void decorate(const SpirvInstruction& instruction, unsigned at) {
    SpirvModule::Node& node = module_.nodes[instruction.word(0)];
    const spv::Decoration decoration{instruction.word(at)};
    if (decoration == spv::Decoration::BuiltIn) node.built_ins.push_back(spv::BuiltIn{instruction.word(at + 1)});
    if (decoration == spv::Decoration::LinkageAttributes) {
      node.name = instruction.text(at + 1);
      node.is_imported = spv::LinkageType{instruction.word(at + 2)} == spv::LinkageType::Import;
    }
  }

  static void add_uses(const SpirvInstruction& instruction, SpirvModule::Node& node) {
    for (unsigned at = 0; at < instruction.num_operands; ++at) {
      const spv_operand_type_t type = instruction.operands[at].type;
      if (type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID) node.uses.push_back(instruction.word(at));
    }
  }

  void define(const SpirvInstruction& instruction) {
    if (instruction.result_id == 0) return;
    SpirvModule::Node& node = module_.nodes[instruction.result_id];
    node.opcode = instruction.op();
    if (node.opcode == spv::Op::OpVariable) node.storage = spv::StorageClass{instruction.word(2)};
    if (node.opcode == spv::Op::OpExtInstImport) node.name = instruction.text(1);
    add_uses(instruction, node);
  }

  void add_to_function(const SpirvInstruction& instruction) {
    if (instruction.op() == spv::Op::OpFunctionParameter) function_->parameters.push_back(instruction.result_id);
    if (instruction.op() == spv::Op::OpLabel) function_->has_body = true;
    if (instruction.op() == spv::Op::OpExtInst && is_debug_set(module_.nodes[instruction.word(2)].name)) return;
    // So that a callee which the module lacks counts as one with no body.
    if (instruction.op() == spv::Op::OpFunctionCall) module_.nodes[instruction.word(2)].opcode = spv::Op::OpFunction;
    function_->instructions.push_back(instruction.op());
    add_uses(instruction, *function_);
  }

  /// Such instructions mention variables and functions that the code does not use.
  static bool is_debug_set(std::string_view name) {
    return name == "DebugInfo" || name == "SPIRV.debug" || starts_with(name, "OpenCL.DebugInfo.") ||
           starts_with(name, "NonSemantic.");
  }

  SpirvModule& module_;
  SpirvModule::Node* function_ = nullptr;
};

}  // namespace

SpirvModule::SpirvModule(std::string_view bytes) {
  if (bytes.empty() || bytes.size() % 4 != 0) throw bad_input("its SPIR-V is not a whole number of words");
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());

  const auto add = [](void* gatherer, const spv_parsed_instruction_t* instruction) {
    static_cast<SpirvGatherer*>(gatherer)->add({*instruction});
    return SPV_SUCCESS;
  };
  SpirvGatherer gatherer(*this);
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_5),
                                                                      spvContextDestroy);
  spv_diagnostic complaint = nullptr;
  const spv_result_t result =
      spvBinaryParse(context.get(), &gatherer, words.data(), words.size(), nullptr, add, &complaint);
  const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> owner(complaint, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS) {
    throw bad_input("its SPIR-V cannot be parsed: {}",
                    complaint != nullptr ? trim(complaint->error) : "no reason given");
  }
  if (gatherer.is_inside_function()) throw bad_input("its SPIR-V ends inside a function");
}

}  // namespace clslice
