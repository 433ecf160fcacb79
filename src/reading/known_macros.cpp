#include "reading/known_macros.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "program/environment_options.hpp"

namespace clslice {
namespace {

/// The limit for one probe, and for one table. A table that would exceed it starts afresh.
constexpr std::size_t most_macro_names = 8192;

// A table is stored as a question that holds nothing else.

DriverMacros stored_macros(const std::optional<std::string>& bytes) {
  try {
    return bytes ? decode_question(*bytes).macros : DriverMacros();
  } catch (const Error&) {
    return {};  // Another version wrote it.
  }
}

std::string macros_to_store(const DriverMacros& macros) {
  Question holder;
  holder.macros = macros;
  return encode(holder);
}

void keep_agreed(DriverMacros& agreed, const DriverMacros& other) {
  for (auto entry = agreed.begin(); entry != agreed.end();) {
    const auto found = other.find(entry->first);
    if (found == other.end() || found->second.is_defined != entry->second.is_defined) {
      entry = agreed.erase(entry);
      continue;
    }
    if (found->second.value != entry->second.value) entry->second.value.reset();
    ++entry;
  }
}

}  // namespace

std::string compiler_identity(const DeviceInfo& device) {
  return join_fields({device.platform_name, device.name, device.version_text, device.driver_version, device.extensions,
                      std::to_string(device.address_bits)});
}

bool is_settled_by(const DriverMacros& macros, const MacroNames::value_type& asked) {
  const auto found = macros.find(asked.first);
  return found != macros.end() && (!asked.second || !found->second.is_defined || found->second.value);
}

DriverMacros KnownMacros::settle(cl_context context, const Recipe& recipe, const MacroNames& wanted) {
  if (wanted.size() > most_macro_names) throw failure(0, "it tests over {} macros", most_macro_names);
  const std::lock_guard lock(mutex_);
  DriverMacros agreed;
  for (const Recipe::Unit& unit : recipe.units) {
    const DriverMacros& table = settle_under(context, probe_recipe(recipe, unit), wanted);
    if (&unit == &recipe.units.front()) agreed = table;
    keep_agreed(agreed, table);
  }
  for (const auto& name : wanted) {
    if (!is_settled_by(agreed, name)) throw failure(0, "the options of its units disagree about {}", name.first);
  }
  return agreed;
}

const DriverMacros& KnownMacros::settle_under(cl_context context, const Recipe& probe, const MacroNames& wanted) {
  const std::string key = join_fields(
      {"macros", compiler_identity(device_), with_environment_options(probe, device_.platform_name).serialize()});
  DriverMacros& table = tables_[key];
  const auto is_known = [&](const auto& name) { return is_settled_by(table, name); };
  if (!table.empty() && std::all_of(wanted.begin(), wanted.end(), is_known)) return table;

  // Another process may have asked meanwhile.
  for (const auto& [name, macro] : stored_macros(cache_.get(key))) {
    if (!is_known(MacroNames::value_type(name, true))) table[name] = macro;
  }
  if (std::all_of(wanted.begin(), wanted.end(), is_known)) return table;

  if (table.size() + wanted.size() > most_macro_names) table.clear();
  MacroNames asked;
  for (const MacroNames& names : {well_known_macros(), wanted}) {
    for (const auto& name : names) {
      if (!is_known(name)) asked[name.first] |= name.second;
    }
  }
  for (const auto& [name, macro] : probe_macros(context, device_.id, probe, asked)) table[name] = macro;
  cache_.put(key, macros_to_store(table));
  return table;
}

}  // namespace clslice
