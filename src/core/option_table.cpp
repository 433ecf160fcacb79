#include "core/option_table.hpp"

#include <algorithm>
#include <locale>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

constexpr Duration least_budget = std::chrono::microseconds(1);
constexpr Duration most_budget = std::chrono::seconds(60);
// At this share, a slice of 4 ms is followed by a rest of 4 s. With much less, a program would seem to hang.
constexpr double least_share = 0.1 / 100;
constexpr std::size_t most_option_bytes = 65536;

std::vector<std::string> parse_names(std::string_view text) { return split(text, ",; \t\r\n"); }

std::string parse_path(std::string_view text) { return std::string(trim(text)); }

Policy parse_policy(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "fair") return Policy::fair;
  if (word == "priority") return Policy::priority;
  if (word == "strict") return Policy::strict_priority;
  if (word == "edf") return Policy::earliest_deadline;
  throw bad_input("'{}' is not a policy; give fair, priority, strict or edf", text);
}

Priority parse_priority(std::string_view text) {
  for (const Priority priority : {Priority::low, Priority::normal, Priority::high}) {
    if (lower_case(trim(text)) == name_of(priority)) return priority;
  }
  throw bad_input("'{}' is not a priority; give low, normal or high", text);
}

Suspend parse_suspend_mode(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "auto") return Suspend::automatic;
  if (word == "off") return Suspend::off;
  if (word == "always") return Suspend::always;
  throw bad_input("'{}' is not a value of suspend; give auto, off or always, or KERNEL=always", trim(text));
}

SuspendRules parse_suspend(std::string_view text) {
  if (trim(text).empty()) parse_suspend_mode(text);
  std::map<std::string, Suspend> rules;
  for (const std::string& rule : split(text, ",;\r\n")) {
    if (trim(rule).empty()) continue;
    const std::size_t sign = rule.find('=');
    const std::string name(sign == std::string::npos ? "*" : trim(std::string_view(rule).substr(0, sign)));
    const Suspend mode = parse_suspend_mode(sign == std::string::npos ? rule : rule.substr(sign + 1));
    if (parse_names(name).size() != 1) throw bad_input("'{}' needs one kernel's name before the '='", trim(rule));
    if (rules.emplace(name, mode).first->second != mode)
      throw bad_input("'{}' contradicts an earlier rule", trim(rule));
  }
  const auto others = rules.extract("*");
  return {others ? others.mapped() : Suspend::automatic, std::move(rules)};
}

template <auto Member, auto Parse>
OptionSpec declare(std::string_view name, std::string_view value_name, std::string_view help) {
  return {name, value_name, help, [](Options& options, std::string_view text) { options.*Member = Parse(text); },
          [](Options& options, const Options& fallback) {
            if (!(options.*Member)) options.*Member = fallback.*Member;
          }};
}

std::string replaced(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

/// Leaves `options` as it was if the text is bad. `spelling` is the name that the user wrote.
void set_option(Options& options, const OptionSpec& spec, std::string_view spelling, std::string_view text) {
  try {
    if (text.size() > most_option_bytes) throw bad_input("the value is longer than {} bytes", most_option_bytes);
    Options parsed;
    spec.parse(parsed, text);
    check_ranges(parsed);
    spec.parse(options, text);
  } catch (const Error& error) {
    throw bad_input("{}: {}", spelling, error.what());
  }
}

}  // namespace

const std::vector<OptionSpec>& option_table() {
  static const std::vector<OptionSpec> table = {
      declare<&Options::budget, parse_duration>("budget", "TIME",
                                                "The longest that others should wait for the device, such as 4ms"),
      declare<&Options::share, parse_fraction>("share", "PERCENT",
                                               "The share of time to keep the device busy, from 0.1% to 100%"),
      declare<&Options::policy, parse_policy>("policy", "fair|priority|strict|edf", "Who goes first within a process"),
      declare<&Options::priority, parse_priority>("priority", "low|normal|high",
                                                  "Who goes first among your processes on the device"),
      declare<&Options::arbiter, parse_switch>("arbiter", "on|off",
                                               "Take turns with your other processes on the device"),
      declare<&Options::max_groups, parse_count>("max_groups", "COUNT",
                                                 "Force slices of at most this many work-groups, for tests"),
      declare<&Options::suspend, parse_suspend>(
          "suspend", "auto|off|always", "When to end slices inside a kernel's loops. KERNEL=always sets it for one"),
      declare<&Options::max_fuel, parse_count>("max_fuel", "COUNT",
                                               "Suspend after at most this many loop iterations, for tests"),
      declare<&Options::verify, parse_switch>(
          "verify", "", "Also run each kernel's first launches whole, on copies, and say if the results differ"),
      declare<&Options::cascade, parse_switch>(
          "cascade", "on|off", "Do not run a command if one that it depends on failed or was cancelled"),
      declare<&Options::exempt, parse_names>("exempt", "KERNELS", "Kernels that always run whole, comma-separated"),
      declare<&Options::offset_safe, parse_names>("offset_safe", "KERNELS",
                                                  "Kernels that may be sliced by global offset, without source"),
      declare<&Options::ascending, parse_names>("ascending", "KERNELS",
                                                "Kernels whose groups must start in ascending order"),
      declare<&Options::any_order, parse_names>("any_order", "KERNELS",
                                                "Kernels whose groups never wait for one another, despite atomics"),
      declare<&Options::cache, parse_path>("cache", "DIR", "The folder of the disk cache, or off"),
      declare<&Options::profile, parse_path>("profile", "NAME|FILE", "The profile to use, in place of the best match"),
      declare<&Options::driver_suffix, parse_switch>(
          "driver_suffix", "on|off", "Mark the driver's version, so that programs rebuild their cached kernels once"),
  };
  return table;
}

const char* name_of(Priority priority) {
  return priority == Priority::low ? "low" : priority == Priority::high ? "high" : "normal";
}

std::string OptionSpec::variable() const {
  std::string text = "CLSLICE_";
  for (const char letter : name) text += std::toupper(letter, std::locale::classic());
  return text;
}

std::string OptionSpec::flag() const { return "--" + replaced(std::string(name), '_', '-'); }

const OptionSpec& option_named(std::string_view name) {
  const std::string wanted = replaced(lower_case(trim(name)), '-', '_');
  std::string known;
  for (const OptionSpec& spec : option_table()) {
    if (spec.name == wanted) return spec;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", spec.name);
  }
  throw bad_input("there is no option '{}'; the options are {}", name, known);
}

void Options::set(std::string_view name, std::string_view text) {
  const OptionSpec& spec = option_named(name);
  set_option(*this, spec, spec.name, text);
}

void check_ranges(const Options& options) {
  // Written so that NaN fails too.
  if (options.budget && !(options.budget->count() >= least_budget.count() && *options.budget <= most_budget)) {
    throw bad_input("a budget of {} is out of range; give one from {} to {}, such as 4ms", to_text(*options.budget),
                    to_text(least_budget), to_text(most_budget));
  }
  if (options.share && !(*options.share >= least_share && *options.share <= 1)) {
    throw bad_input("a share of {:g}% is out of range; give one from {:g}% to 100%, such as 80% or 0.8",
                    *options.share * 100, least_share * 100);
  }
  if (options.priority && (*options.priority < Priority::low || *options.priority > Priority::high))
    throw bad_input("{} is not a priority; give low, normal or high", static_cast<int>(*options.priority));
  if (options.max_groups == 0U)
    throw bad_input("a slice needs at least 1 work-group; leave max_groups unset for no cap");
  if (options.max_fuel == 0U) throw bad_input("a slice needs at least 1 iteration; leave max_fuel unset for no cap");
}

Options with_fallback(Options options, const Options& fallback) {
  for (const OptionSpec& spec : option_table()) spec.inherit(options, fallback);
  return options;
}

Options options_from_variables(const std::function<const char*(const char*)>& lookup) {
  Options options;
  for (const OptionSpec& spec : option_table()) {
    const std::string variable = spec.variable();
    const char* text = lookup(variable.c_str());
    if (text != nullptr && !trim(text).empty()) set_option(options, spec, variable, text);
  }
  return options;
}

}  // namespace clslice
