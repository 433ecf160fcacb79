#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include "facts/facts.hpp"
#include "reading/compiler.hpp"
#include "reading/known_macros.hpp"

namespace clslice {

/// A program as the host gave it to the driver.
struct BuiltProgram {
  Recipe recipe;               ///< Without the options of the driver's environment.
  std::string working_folder;  ///< The host's, at the build.

  /// When the driver's build began. If an included file has been written since, then the driver may have read other
  /// text than we would, and there are no facts. Unset for a program that the driver has not built.
  std::optional<std::chrono::system_clock::time_point> build_start{};

  std::string il{};  ///< A SPIR-V module, in place of a recipe.
};

/// Finds the facts of programs for one device, by way of the compiler process, the driver's preprocessor and the disk
/// cache. Thread-safe. Whatever goes wrong becomes ProgramFacts::failure.
class Reader {
 public:
  /// `device` and `cache` must outlive it. It starts nothing.
  Reader(const DeviceInfo& device, const DiskCache& cache, Compiler compiler = Compiler::find());

  const Compiler& compiler() const { return compiler_; }

  /// What read() would return, if that needs neither the compiler nor the driver: a cached answer, or the failure that
  /// there is no compiler. It takes no lock, and reads only the cache and the files that the program includes.
  std::optional<ProgramFacts> read_quickly(const BuiltProgram& program) const noexcept;

  /// Blocks. It may build a probe in `context`.
  ProgramFacts read(cl_context context, const BuiltProgram& program) noexcept;

  /// While it is stopped, each read that needs the compiler fails at once, those in progress too, and nothing is
  /// stored. Only a probe that the driver is already building runs on. It does not block.
  void set_stopped(bool is_stopped) { is_stopped_ = is_stopped; }

 private:
  Question question_about(const BuiltProgram& program) const;
  std::string key_of(const Question& question, bool reads_files) const;
  std::optional<Answer> stored_answer(const Question& question) const;
  Answer settled_answer(cl_context context, const Recipe& recipe, Question question);

  const DeviceInfo& device_;
  const DiskCache& cache_;
  const Compiler compiler_;
  KnownMacros macros_;
  std::atomic<bool> is_stopped_{false};
};

}  // namespace clslice
