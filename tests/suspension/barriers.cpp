// Barriers stand only in uniform scopes. Outside share() and pass_between_tiles(), a work-item touches no cells but its
// own, so nothing races wherever control goes.

#include <utility>

#include "writer.hpp"

namespace clslice::suspension {

void Writer::add_tile() {
  add_region({"(tile + 4u * LID)", Space::in_local});
  scope_.is_uniform = true;
}

void Writer::diverge(const std::function<void()>& write, const std::vector<std::string>& exits) {
  const std::vector<std::string> uniform_exits = std::exchange(scope_.exits, exits);
  const bool was_uniform = std::exchange(scope_.is_uniform, false);
  write();
  scope_.is_uniform = was_uniform;
  scope_.exits = uniform_exits;
}

void Writer::uniform_statement() {
  const unsigned choice = random_.below(12);
  const bool may_nest = may_branch() || scope_.repeats == 1;
  if (choice < 2 && may_nest && lines_left_ > 0 && scope_.depth < 3)
    return may_branch() ? compound_statement() : loop();
  if ((choice == 2 || choice == 3) && may_nest) {
    if (const std::string text = call(Helper::Kind::collective); !text.empty()) {
      return line(fmt::format(random_.pick({"h = {};", "h += {} * 3u;", "if ({} & 4u) h = ~h;"}), text));
    }
  }
  if (choice < 5) return share();
  if (choice == 5 && may_nest && is_kernel_ && features_.pointers) return pass_between_tiles();
  if (choice == 6 && !scope_.exits.empty()) return line("if ($c) " + random_.pick(scope_.exits));
  if (choice == 7) {
    diverge([&] { loop(); });
    return line("barrier(CLK_LOCAL_MEM_FENCE);");
  }
  diverge([&] { statement(); });
}

void Writer::share() {
  const bool has_global = is_kernel_ && random_.one_in(3);
  const char* barrier =
      has_global ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);" : "barrier(CLK_LOCAL_MEM_FENCE);";
  std::vector<std::string> theirs{"tile[(4u * LID + 5u) % (4u * ITEMS)]", "tile[h % (4u * ITEMS)]"};
  if (is_kernel_) theirs.emplace_back("scratch[h % (4u * ITEMS)]");
  if (is_kernel_ && features_.atomics) theirs.emplace_back("tally");
  if (has_global) theirs.assign(2, "cells[4u * ITEMS * GROUP + h % (4u * ITEMS)]");

  diverge([&] {
    line(has_global ? "own[$i] += h;" : "tile[4u * LID + $i] += h;");
    line(barrier);
    line(fmt::format("h = MIX(h, {});", random_.pick(theirs)));
    if (lines_left_ > 0 && random_.one_in(2)) {
      open("");
      scope_.is_sharing = true;
      scope_.values.insert(scope_.values.end(), theirs.begin(), theirs.end());
      loop();
      close();
    }
    line(barrier);
  });
}

// As in a scan: one barrier to an iteration, and two pointers that change places.
void Writer::pass_between_tiles() {
  if (iterations_left_ / scope_.repeats < most_n) return;
  iterations_left_ -= scope_.repeats * most_n;
  open("");
  line("local uint *from = tile, *to = scratch;");
  line("barrier(CLK_LOCAL_MEM_FENCE);");
  open("for (uint round = 0; round < n; ++round)");
  line("to[4u * LID] += MIX(h, from[4u * ((LID + round) % ITEMS)]);");
  line("barrier(CLK_LOCAL_MEM_FENCE);");
  line("local uint *t = from; from = to; to = t;");
  close();
  line("h = MIX(h, from[4u * LID]);");
  close();
}

}  // namespace clslice::suspension
