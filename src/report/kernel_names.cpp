#include "report/kernel_names.hpp"

#include <fmt/core.h>

#include "arbiter/status.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

/// A few of the kernels, with those first that share the longest start with `name`.
std::string likely_kernels(const std::string& name, std::vector<std::string> kernels) {
  constexpr std::size_t most_listed = 4;
  const auto likeness = [wanted = lower_case(name)](const std::string& kernel) {
    const std::string other = lower_case(kernel);
    return std::mismatch(wanted.begin(), wanted.end(), other.begin(), other.end()).first - wanted.begin();
  };
  std::stable_sort(kernels.begin(), kernels.end(),
                   [&](const std::string& a, const std::string& b) { return likeness(a) > likeness(b); });
  std::string list;
  for (std::size_t index = 0; index < std::min(kernels.size(), most_listed); ++index)
    list += fmt::format("{}'{}'", index == 0 ? "" : ", ", kernels[index]);
  return kernels.size() > most_listed ? fmt::format("{} and {} more", list, kernels.size() - most_listed) : list;
}

}  // namespace

KernelMentions kernels_named_in(const Options& options) {
  KernelMentions mentions;
  for (const auto& [option, names] :
       {std::pair("exempt", &options.exempt), std::pair("offset_safe", &options.offset_safe),
        std::pair("ascending", &options.ascending), std::pair("any_order", &options.any_order)}) {
    for (const std::string& name : names->value_or(std::vector<std::string>())) {
      if (name != "*") mentions.emplace(option, name);
    }
  }
  const SuspendRules rules = options.suspend.value_or(SuspendRules{});
  for (const auto& rule : rules.kernels) mentions.emplace("suspend", rule.first);
  return mentions;
}

std::vector<std::string> unmatched_kernel_names(const KernelMentions& mentions, const std::set<std::string>& launched) {
  std::vector<std::string> kernels;
  const auto is_kernel = [](const std::string& name) { return !starts_with(name, "("); };  // The others are transfers.
  std::copy_if(launched.begin(), launched.end(), std::back_inserter(kernels), is_kernel);
  if (kernels.empty() || launched.count(other_kernels_name) != 0) return {};

  std::vector<std::string> warnings;
  for (const auto& [option, name] : mentions) {
    decltype(KernelTotals::name) stored;
    stored.assign(name);
    if (launched.count(stored.text()) != 0) continue;
    warnings.push_back(fmt::format("the {} option names '{}', but no such kernel was launched, only {}", option,
                                   stored.text(), likely_kernels(name, kernels)));
  }
  return warnings;
}

}  // namespace clslice
