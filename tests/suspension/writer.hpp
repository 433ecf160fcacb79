// Writes one random function. All that it computes is mixed into its variable `h`, the running hash.
//
// Code is written from patterns, in which these are replaced from left to right:
//   $k  A uint that stays the same throughout the function.
//   $e  A uint without side effects.
//   $x  A uint that may change anything but `h` and pointers. So it is only joined to others by a sequence point, or
//       else to $k and `h`.
//   $c  A condition, with the rules of $x.
//   $i  An index into a region, without side effects.
// Where the scope is uniform, each of them is the same in all items of a group, and has no side effects.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "random.hpp"
#include "subject.hpp"

namespace clslice::suspension {

/// What one program may use. Leaving some out makes the others meet more often.
struct Features {
  bool barriers, pointers, aggregates, floats, jumps, gotos, macros, atomics, image, side_effects;
  Hazards hazards;
};

enum class Space { in_private, in_global, in_input, in_constant, in_local };

/// The type that a pointer into `space` points to.
std::string cell_type(Space space);

/// A pointer to `region_cells` uints that have values. Unless they are read-only, no other work-item writes them.
struct Region {
  std::string base;
  Space space;
};

struct Helper {
  enum class Kind {
    pure,
    effectful,
    procedure,   ///< Effectful, and stores its result through its last parameter.
    collective,  ///< Has barriers.
  };
  enum class Parameter { scalar, record, vector, scalar_pointer, sums, image };

  std::string name;
  Kind kind = Kind::pure;
  std::vector<Parameter> parameters;  ///< After `h` and `n`.
  std::vector<Space> regions;         ///< After those.
  unsigned iterations = 0;            ///< The most in one call.
  std::string signature;
  std::string body;
};

class Writer {
 public:
  /// The function may call `helpers`, runs at most `iterations` in all, and has somewhat more than `lines`.
  Writer(Random& random, const Features& features, const std::vector<Helper>& helpers, unsigned iterations, int lines)
      : random_(random), features_(features), helpers_(helpers), iterations_left_(iterations), lines_left_(lines) {}

  // functions.cpp
  Helper write_helper(const std::string& name, Helper::Kind kind);
  std::string write_kernel(const Subject& subject);

 private:
  /// The members are patterns.
  struct Scope {
    std::vector<std::string> fixed;          ///< The leaves of $k.
    std::vector<std::string> values;         ///< The other leaves of $e.
    std::vector<std::string> uniforms;       ///< Those of `values` that are the same throughout a group.
    std::vector<std::string> scalars;        ///< Variables of type uint that anything may change.
    std::vector<std::string> records;        ///< Variables of type Record.
    std::vector<std::string> actions;        ///< Statements that change private variables.
    std::vector<std::string> shared_writes;  ///< Statements that change memory which other work-items can read.
    std::vector<std::string> exits;          ///< Statements that jump.
    std::vector<std::string> results;        ///< What the end of this block mixes into the hash.
    std::vector<Region> regions;
    unsigned repeats = 1;  ///< How often this place can be reached in one call.
    unsigned depth = 0;
    bool is_uniform = false;  ///< All items of a group come here together, or none does.
    bool is_sharing = false;  ///< Between two barriers, where items read each other's cells and so write none.
  };

  // expressions.cpp
  std::string expand(std::string_view pattern);
  std::string fixed_value();
  std::string pure_value();
  std::string effectful_value();
  std::string condition();
  /// From 0 to `most`. `source` is "$k", "$e" or "$x".
  std::string bounded(const std::string& source, unsigned most);
  /// These give no text if no helper of the kind can be called here.
  std::string call(Helper::Kind kind, bool has_effectful_argument = false);
  bool can_call(const Helper& helper) const;
  std::vector<Region> regions_in(Space space) const;

  // variables.cpp
  void declare();
  void declare_scalar();
  void declare_narrow_or_wide();
  void declare_array();
  void declare_aggregate();
  void declare_pointer();
  void add_value(const std::string& value);
  void add_scalar(const std::string& name);
  void add_record(const std::string& name);
  void add_vector(const std::string& name, unsigned lanes);
  void add_region(const Region& region);
  void add_write(Space space, const std::string& statement);
  void add_sums();

  // loops.cpp
  /// Writes nothing if the iterations are used up.
  void loop();
  void plain_loop(unsigned most);
  void counted_loop(unsigned most);
  void changing_loop(unsigned most);
  void open_ended_loop(unsigned most);
  void pointer_loop(unsigned most);
  void backward_goto(unsigned most);
  void loop_body(const std::string& counter, const std::string& end = "");

  // statements.cpp
  void line(const std::string& pattern);
  void open(const std::string& pattern);
  void close(const std::string& pattern = "");
  void mix_results();
  std::string new_name(const char* prefix) { return prefix + std::to_string(names_++); }
  void statements();
  void statement();
  void simple_statement();
  void compound_statement();
  void switch_statement();

  // barriers.cpp
  void add_tile();
  bool may_branch() const { return !scope_.is_uniform || features_.hazards.branches_around_barriers; }
  bool may_jump() const { return features_.jumps && may_branch(); }
  void uniform_statement();
  void share();
  void pass_between_tiles();
  /// Writes code that items run each in their own way. Of the jumps that leave it, it may use only `exits`.
  void diverge(const std::function<void()>& write, const std::vector<std::string>& exits = {});

  Random& random_;
  const Features& features_;
  const std::vector<Helper>& helpers_;
  unsigned iterations_left_;
  int lines_left_;

  Scope scope_;
  std::vector<Scope> outer_scopes_;
  bool is_kernel_ = false;
  bool has_sums_ = false;
  bool has_image_ = false;
  unsigned nesting_ = 0;  ///< Of the expression that is being written.
  unsigned names_ = 0;
  std::string text_;
};

}  // namespace clslice::suspension
