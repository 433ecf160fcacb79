#pragma once

#include "compiler/analysis/analysis.hpp"
#include "compiler/suspend/usage.hpp"

namespace clslice::suspend {

/// Decides where a kernel may be suspended, and what each iteration costs in fuel.
///
/// A loop is *metered*, which means that it uses fuel, unless it is short whatever the arguments. So is a label that a
/// goto jumps back to. A piece of code *stops* if it contains or calls something metered, or a barrier that becomes a
/// vote (see cl/suspending.cl). Only code that stops is rewritten.
class Plan {
 public:
  enum class Barriers { kept, voted };

  /// Throws Refusal if the kernel has something metered, and also something that cannot be suspended.
  Plan(const clang::FunctionDecl& kernel, const TripBounds& bounds, Barriers barriers);

  bool has_metered_code() const { return !metered_work_.empty(); }

  bool stops(const clang::Stmt* code) const;
  bool stops(const clang::FunctionDecl& function) const { return stops(function.getBody()); }

  bool is_metered(const clang::Stmt& loop_or_label) const { return metered_work_.count(&loop_or_label) != 0; }

  /// The operations that one unit of fuel stands for: an iteration of the lightest innermost metered loop.
  double fuel_work() const { return fuel_work_; }
  unsigned fuel_of(const clang::Stmt& metered) const;

  const Usage& usage_of(const clang::FunctionDecl& function) const { return usages_.at(function.getDefinition()); }

  /// Whether it has a barrier, or anything else that needs the items of a group to be at one place together.
  bool is_collective() const { return is_collective_; }

  /// Whether a pointer to a private type with padding is cast, so that the padding may hold data.
  bool may_use_padding() const { return may_use_padding_; }

  /// The barriers that become votes.
  const std::vector<const clang::CallExpr*>& barriers() const { return barriers_; }
  bool is_barrier(const clang::CallExpr& call) const { return llvm::is_contained(barriers_, &call); }

 private:
  struct Cost {
    double work = 0;  ///< Excluding the metered loops inside it.
    bool stops = false;
    bool is_metered = false;  ///< It contains something that is metered.

    Cost& operator+=(const Cost& other);
  };

  Cost measure_function(const clang::FunctionDecl& definition, clang::SourceLocation call);
  Cost measure(const clang::Stmt* code, const Usage& usage);
  Cost measure_loop(const Loop& loop, const Usage& usage);
  Cost measure_call(const clang::CallExpr& call);
  void meter(const clang::Stmt& code, const Cost& iteration);
  void check(const clang::Stmt& code);
  void check_addressed(const clang::Expr& lvalue);
  void note_collective(std::string construct, const clang::Stmt& code);
  void refuse(std::string construct, const clang::Stmt& code);

  const clang::ASTContext& unit_;
  const TripBounds& bounds_;
  const bool votes_;
  bool is_collective_ = false;
  bool may_use_padding_ = false;
  std::map<const clang::FunctionDecl*, Usage> usages_;
  std::map<const clang::Stmt*, Cost> costs_;
  std::map<const clang::Stmt*, double> metered_work_;
  std::set<const clang::Stmt*> unrolled_;
  std::vector<const clang::CallExpr*> barriers_;
  double fuel_work_ = 0;
  std::optional<std::pair<std::string, clang::SourceLocation>> first_obstacle_;
};

}  // namespace clslice::suspend
