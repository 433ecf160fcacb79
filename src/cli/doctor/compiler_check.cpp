#include "cli/doctor/compiler_check.hpp"

#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "facts/verdict.hpp"
#include "reading/compiler.hpp"

namespace clslice::cli {
namespace {

constexpr const char* sample_program = R"(
  kernel void plain(global int* out) { out[get_global_id(0)] = 1; }
  kernel void grouped(global int* out) { out[get_group_id(0)] = 1; })";

/// Throws Error.
void read_sample(const Compiler& compiler) {
  Question question;
  question.recipe.units.push_back({sample_program, "", {}});
  question.working_folder = "/";
  const ProgramFacts facts = compiler.ask(question, false).facts;
  if (!facts.failure.empty()) throw failure(0, "it could not read a test program: {}", facts.failure);
  if (verdict_on(facts, "plain").route != clslice::Route::offsets ||
      verdict_on(facts, "grouped").route != clslice::Route::rewritten) {
    throw failure(0, "it misread a test program");
  }
}

bool reads_spirv(const Compiler& compiler) {
  const std::array<std::uint32_t, 5> empty_module{0x07230203, 0x10000, 0, 1, 0};
  Question question;
  question.il.assign(reinterpret_cast<const char*>(empty_module.data()), sizeof empty_module);
  return compiler.ask(question, false).facts.failure.empty();
}

std::string remedy_for(const Compiler& compiler, const std::string& problem) {
  // The loader names the library, as in libclang-cpp.so.14 or libLLVM-14.so.1. Debian's package of the first needs
  // both.
  if (const std::size_t at = problem.find("shared libraries: lib"); at != std::string::npos) {
    const std::size_t version = problem.find_first_of("123456789", at);
    if (version != std::string::npos && (contains(problem, "libclang") || contains(problem, "libLLVM"))) {
      return fmt::format("Install Clang's library.\nsudo apt install libclang-cpp{}", problem.substr(version, 2));
    }
  }
  if (std::getenv(Compiler::variable) != nullptr) {
    return fmt::format("Use the compiler that came with clslice.\nunset {}", Compiler::variable);
  }
  if (!compiler.absence().empty()) {
    return "Install Clang's libraries, then build and install clslice again.\n"
           "sudo apt install libclang-dev libclang-cpp-dev llvm-dev spirv-tools spirv-headers";
  }
  return "Install clslice again, so that the compiler and the library are from one build.";
}

}  // namespace

Json check_compiler() {
  const Compiler compiler = Compiler::find();
  Json check{{"path", compiler.path().empty() ? Json() : Json(compiler.path())},
             {"works", false},
             {"reads_spirv", false},
             {"problem", nullptr},
             {"remedy", nullptr}};
  try {
    read_sample(compiler);
    check["reads_spirv"] = reads_spirv(compiler);
    check["works"] = true;
  } catch (const Error& error) {
    check["problem"] = error.what();
    check["remedy"] = remedy_for(compiler, error.what());
  }
  return check;
}

std::string compiler_as_text(const Json& check) {
  if (check.at("works")) {
    const char* spirv = check.at("reads_spirv") ? " and SPIR-V" : ", but was built without SPIRV-Tools";
    return paragraph("Compiler", fmt::format("{} reads OpenCL C{}", check.at("path").get<std::string>(), spirv));
  }
  const std::string problem = check.at("problem");
  return paragraph("Compiler", fmt::format("Kernels are not read: {}. They are still sliced, through the prelude, "
                                           "which builds each program twice.",
                                           problem)) +
         paragraph("What to do", check.at("remedy").get<std::string>());
}

}  // namespace clslice::cli
