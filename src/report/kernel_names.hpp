// A kernel's name in an option has no effect if it is misspelt, so the user is told of one that matched nothing.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "clslice/options.hpp"

namespace clslice {

/// Each is an option's name and a kernel's.
using KernelMentions = std::set<std::pair<std::string, std::string>>;

KernelMentions kernels_named_in(const Options& options);

/// A warning for each kernel that is not among those `launched`, which are named as in a status file. None if no kernel
/// was launched at all, or if there were too many to keep their names.
std::vector<std::string> unmatched_kernel_names(const KernelMentions& mentions, const std::set<std::string>& launched);

}  // namespace clslice
