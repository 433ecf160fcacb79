// Rewrites the loops that contain stops.

#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/rewriter.hpp"

namespace clslice::suspend {
namespace {

void refuse_jumps_into(const Loop& loop, const Usage& function) {
  std::set<const clang::Stmt*> inside;
  walk(loop.body, [&](const clang::Stmt& statement) { inside.insert(&statement); });
  for (const clang::GotoStmt* jump : function.gotos) {
    if (inside.count(jump->getLabel()->getStmt()) != 0 && inside.count(jump) == 0)
      throw Refusal("a goto into a loop", jump->getGotoLoc());
  }
}

bool may_leave_early(const Loop& loop, const CountedLoop& counted) {
  bool jumps = false;
  for (const clang::Stmt* part : loop.repeated_parts()) {
    walk(part, [&](const clang::Stmt& statement) {
      jumps |= llvm::isa<clang::BreakStmt, clang::ReturnStmt, clang::GotoStmt>(statement);
    });
  }
  return jumps || !counted.other_tests.empty();
}

/// The places where an unsigned counter that goes up by one is the whole of a subscript.
std::vector<const clang::Expr*> subscripts_by(const Loop& loop, const CountedLoop& counted) {
  std::vector<const clang::Expr*> found;
  if (!counted.is_ascending || counted.stride != nullptr ||
      !counted.counter->getType()->isSpecificBuiltinType(clang::BuiltinType::UInt)) {
    return found;
  }
  walk(loop.body, [&](const clang::Stmt& statement) {
    const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&statement);
    if (element == nullptr || !element->getBase()->getType()->isPointerType()) return;
    const auto* index = llvm::dyn_cast<clang::DeclRefExpr>(element->getIdx()->IgnoreParenImpCasts());
    if (index != nullptr && index->getDecl() == counted.counter) found.push_back(index);
  });
  return found;
}

}  // namespace

void Rewriter::write_loop(const Loop& loop, const std::string& hint) {
  refuse_jumps_into(loop, instance_->usage);
  const bool is_innermost =
      llvm::none_of(loop.repeated_parts(), [&](const clang::Stmt* part) { return plan_.stops(part); });
  add_stopping(in_block([&] {
    write(loop.start);
    const std::string end = instance_->break_labels.emplace_back(new_name("end"));
    instance_->continue_labels.push_back(new_name("next"));
    const std::size_t stops_before = stops_.size();
    const Tick begin = ++now_;
    const std::string code = "for (;;) " + in_block([&] {
                               if (!is_innermost || !plan_.is_metered(*loop.whole)) return write_outer_loop(loop);
                               const std::optional<CountedLoop> counted =
                                   counted_loop_of(loop, instance_->usage, unit_);
                               counted ? write_counted_loop(loop, *counted, hint) : write_innermost_loop(loop, hint);
                             });
    extend_over_loop(begin);
    stops_.size() == stops_before ? block().add(code) : add_stopping(code);
    block().add_label(end);
    instance_->break_labels.pop_back();
    instance_->continue_labels.pop_back();
  }));
}

void Rewriter::write_test(const clang::Expr* test) {
  if (test == nullptr) return;
  lift(*test);
  block().add(fmt::format("if (!(bool)({})) goto {};", render(*test), instance_->break_labels.back()));
}

void Rewriter::write_body(const Loop& loop) {
  write(loop.body);
  block().add_label(instance_->continue_labels.back());
  write_expression(loop.step);
  if (loop.tests_last) write_test(loop.test);
}

void Rewriter::write_outer_loop(const Loop& loop) {
  if (!loop.tests_last) write_test(loop.test);
  if (plan_.is_metered(*loop.whole)) {
    add_stopping(new_stop("CLSLICE_STOP", loop.whole->getBeginLoc()));
    block().add(fmt::format("clslice_fuel -= {};", plan_.fuel_of(*loop.whole)));
  }
  write_body(loop);
}

// The stop stands outside the loop that does the work, which then holds no code for saving or loading.
void Rewriter::write_innermost_loop(const Loop& loop, const std::string& hint) {
  add_stopping(new_stop("CLSLICE_STOP", loop.whole->getBeginLoc()));
  const std::string body = in_block([&] {
    if (!loop.tests_last) write_test(loop.test);
    block().add(fmt::format("clslice_fuel -= {};", plan_.fuel_of(*loop.whole)));
    write_body(loop);
  });
  block().add(fmt::format("{}while (clslice_fuel > 0) {}", hint, body));
}

// The trips are worked out ahead, so that the loop tests one plain count and a driver can unroll it as before. They are
// never so many that the counter passes the bound, or wraps around in a type that is narrower than the comparison.
void Rewriter::write_counted_loop(const Loop& loop, const CountedLoop& counted, const std::string& hint) {
  write_test(counted.comparison);
  add_stopping(new_stop("CLSLICE_STOP", loop.whole->getBeginLoc()));
  // A program that races on the bound must not be taken past it.
  if (counted.bound_reads_buffer) write_test(counted.comparison);

  const clang::QualType compared = counted.bound->getType().getCanonicalType().getUnqualifiedType();
  const std::string type = unit_.getIntWidth(compared) > 32 ? "ulong" : "uint";
  const auto as_compared = [&](const std::string& value) {
    return fmt::format("({})({})({})", type, types_.declare(compared), value);
  };
  const std::string counter = as_compared(render(*counted.counter_side));
  const auto distance_to = [&](const std::string& value) {
    return counted.is_ascending ? as_compared(value) + " - " + counter : counter + " - " + as_compared(value);
  };
  std::string room = distance_to(render(*counted.bound)) + (counted.includes_bound ? "" : " - 1");
  const clang::QualType own = counted.counter->getType();
  if (const unsigned width = unit_.getIntWidth(own); width < unit_.getIntWidth(compared)) {
    const bool is_unsigned = own->isUnsignedIntegerType();
    const llvm::APSInt limit = counted.is_ascending ? llvm::APSInt::getMaxValue(width, is_unsigned)
                                                    : llvm::APSInt::getMinValue(width, is_unsigned);
    room = fmt::format("CLSLICE_LESSER({}, {})", room, distance_to(std::to_string(limit.getExtValue())));
  }

  const unsigned fuel = plan_.fuel_of(*loop.whole);
  const std::string stride = counted.stride != nullptr ? render(*counted.stride) : "1";
  const bool pays_each_trip = may_leave_early(loop, counted);
  std::string ahead = pays_each_trip ? "" : fmt::format("clslice_fuel -= (int)(clslice_trips * {}u);\n", fuel);

  // A driver cannot tell that a counter which was loaded will not wrap around, and would work out each address anew.
  const std::vector<const clang::Expr*> subscripts = subscripts_by(loop, counted);
  for (const clang::Expr* index : subscripts) instance_->replace(instance_->text.span_of(*index), "clslice_index");
  if (!subscripts.empty()) ahead += fmt::format("size_t clslice_index = {};\n", render(*counted.counter_side));

  const std::string body = in_block([&] {
    for (const clang::Expr* test : counted.other_tests) write_test(test);
    if (pays_each_trip) block().add(fmt::format("clslice_fuel -= {};", fuel));
    write_body(loop);
  });
  block().add(fmt::format(
      "{{ const {0} clslice_room = {1}, clslice_stride = ({0})({2});\nuint clslice_trips = CLSLICE_TRIPS({3});\n"
      "{4}{5}for (; clslice_trips != 0; --clslice_trips{6}) {7} }}",
      type, room, stride, fuel, ahead, hint, subscripts.empty() ? "" : ", ++clslice_index", body));
}

}  // namespace clslice::suspend
