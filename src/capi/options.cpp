// The C API: options by name.

#include <map>

#include "capi/calls.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"

namespace clslice::capi {
namespace {

using OptionTexts = std::map<std::string_view, std::string>;

struct GivenOptions {
  std::recursive_mutex mutex;  // Held across a change, whose warnings may call back in.
  OptionTexts texts;
};

template <auto Member>
void change_live_option(const Options& given) {
  required_runtime().reconfigure([&](Options& options) { options.*Member = given.*Member; });
}

void change_after_start(std::string_view name, const Options& given, bool is_unchanged) {
  if (name == "budget") return change_live_option<&Options::budget>(given);
  if (name == "share") return change_live_option<&Options::share>(given);
  if (name == "policy") return change_live_option<&Options::policy>(given);
  if (name == "cascade") return change_live_option<&Options::cascade>(given);
  if (is_unchanged) return;
  throw failure(CLSLICE_TOO_LATE,
                "it is too late to change the option {}; set it before the program creates a queue or builds a program",
                name);
}

void set_given_option(std::string_view name, std::string_view text) {
  auto& given = forever<GivenOptions>();
  const std::lock_guard lock(given.mutex);
  OptionTexts texts = given.texts;
  text.empty() ? void(texts.erase(name)) : void(texts[name] = text);
  Options options;
  for (const auto& [its_name, its_text] : texts) options.set(its_name, its_text);
  if (!layer::try_preset(options)) change_after_start(name, options, texts == given.texts);
  given.texts.swap(texts);
}

}  // namespace

extern "C" {

CLSLICE_C_API clslice_status clslice_set_option(const char* name, const char* value) {
  return guarded([&] {
    check_not_forked();
    set_given_option(option_named(required(name, "the option's name")).name, trim(value != nullptr ? value : ""));
  });
}

CLSLICE_C_API clslice_status clslice_get_option(const char* name, const char** value) {
  return guarded([&] {
    check_not_forked();
    const OptionSpec& spec = option_named(required(name, "the option's name"));
    required(value, "the place for the value");
    auto& given = forever<GivenOptions>();
    const std::lock_guard lock(given.mutex);
    const auto text = given.texts.find(spec.name);
    *value = lend(Lent::option, text != given.texts.end() ? text->second : "");
  });
}

CLSLICE_C_API clslice_status clslice_get_budget(cl_device_id device, double* budget_ms) {
  return guarded([&] {
    *required(budget_ms, "the place for the budget") = required_device(device).scheduler.constraints().budget.count();
  });
}

CLSLICE_C_API clslice_status clslice_get_share(cl_device_id device, double* share) {
  return guarded(
      [&] { *required(share, "the place for the share") = required_device(device).scheduler.constraints().share; });
}
}

}  // namespace clslice::capi
