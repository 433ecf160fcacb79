#include "platform/profile_file.hpp"

#include <set>

#include "core/option_table.hpp"
#include "platform/profile_values.hpp"
#include "platform/system_limits.hpp"

namespace clslice {
namespace {

using profile_values::Range;

constexpr std::int64_t profile_format = 1;

struct ProfileKey {
  std::string_view name;
  std::function<void(ProfileFile&, const Value&)> read;
  std::function<Value(const ProfileFile&)> write;
};

template <class Member>
ProfileKey key(std::string_view name, Member member, Range range = {}) {
  return {name, [=](ProfileFile& profile, const Value& value) { profile_values::read(profile.*member, value, range); },
          [=](const ProfileFile& profile) { return profile_values::written(profile.*member); }};
}

/// For a list whose texts must each be one of `words`.
template <class Member>
ProfileKey key_of_words(std::string_view name, Member member, const Texts& words) {
  ProfileKey checked = key(name, member);
  checked.read = [=](ProfileFile& profile, const Value& value) {
    profile_values::read(profile.*member, value, {});
    for (std::string& text : profile.*member) text = words[profile_values::index_among(words, text)];
  };
  return checked;
}

const std::vector<ProfileKey>& profile_keys() {
  static const std::vector<ProfileKey> keys = {
      key("description", &ProfileFile::description),
      key("basis", &ProfileFile::basis),
      key("evidence", &ProfileFile::evidence),
      key("match.platform", &Match::platform),
      key("match.device", &Match::device),
      key("match.vendor", &Match::vendor),
      key("match.driver", &Match::driver),
      key_of_words("match.type", &Match::type, {"gpu", "cpu", "other"}),
      key("match.device_tree", &Match::device_tree),
      key("lead", &Profile::lead, {0, 1000}),
      key("queued_slices_yield", &Profile::queued_slices_yield),
      key("overlap", &Profile::overlap),
      key("launch_cost", &Profile::launch_cost, {0.001, 1000}),
      key("longest_batch", &Profile::longest_batch, {0.01, 60'000}),
      key("most_gates", &Profile::most_gates, {1, 4096}),
      key("most_groups_per_unit", &Profile::most_groups_per_unit, {1, 4096}),
      key("waiting", &Profile::waiting),
      key("poll", &Profile::poll, {0.001, 1000}),
      key("clock", &Profile::clock),
      key("watchdog", &Profile::watchdog, {1, 3'600'000}),
      key_of_words("watchdog_from", &Profile::watchdog_from, drivers_with_readable_limits()),
      key("watchdog_is_silent", &Profile::watchdog_is_silent),
      key("low_priority", &Profile::low_priority),
      key("kernel_batching", &Profile::kernel_batching),
      key("flush_blocks", &Profile::flush_blocks),
      key("flush_skips_waiting", &Profile::flush_skips_waiting),
      key("reads_arguments_late", &Profile::reads_arguments_late),
      key("understates_group_size", &Profile::understates_group_size),
      key("caches_builds", &Profile::caches_builds),
      key("specializes_zero_offset", &Profile::specializes_zero_offset),
      key("reports_running", &Profile::reports_running),
  };
  return keys;
}

/// These are settled before any device is known, or are for one run only.
bool is_for_process(std::string_view option) {
  return option == "profile" || option == "cache" || option == "driver_suffix" || option == "verify" ||
         option == "cascade";
}

void check_format(const Value& value) {
  if (profile_values::scalar_text(value) == std::to_string(profile_format)) return;
  throw bad_input("this clslice reads format {}, not {}", profile_format, to_toml(value));
}

/// What describes the parent itself is not inherited.
ProfileFile child_of(const ProfileFile& parent) {
  ProfileFile child;
  static_cast<Profile&>(child) = parent;
  child.option_values = parent.option_values;
  return child;
}

ProfileFile parent_named(const Value& value, const FindParent& find_parent) {
  std::string name;
  profile_values::read(name, value, {});
  const ProfileFile* parent = find_parent(lower_case(trim(name)));
  if (parent == nullptr) throw bad_input("no built-in profile is named '{}'; see clslice profile list", name);
  return child_of(*parent);
}

}  // namespace

void set_key(ProfileFile& profile, const std::string& key, const Value& value) {
  if (key == "binary_identity_bytes") return;  // Profiles of version 0.1 may have it.
  std::string known = "format, inherits";
  for (const ProfileKey& candidate : profile_keys()) {
    if (candidate.name == key) return candidate.read(profile, value);
    known.append(", ").append(candidate.name);
  }
  if (is_for_process(key)) throw bad_input("this option is for a whole process; give it as a flag or a variable");
  for (const OptionSpec& option : option_table()) {
    if (option.name == key) {
      option.parse(profile.options, profile_values::option_text(value));
      check_ranges(profile.options);
      profile.option_values[key] = value;
      return;
    }
    if (!is_for_process(option.name)) known.append(", ").append(option.name);
  }
  throw bad_input("there is no such key; the keys are {}", known);
}

ProfileFile parse_profile(std::string_view text, const std::string& name, const std::string& path,
                          const FindParent& find_parent) {
  const std::string origin = path.empty() ? name : path;
  std::vector<Setting> settings = parse_settings(text, origin);
  // Another format has other keys, and the parent's values must not replace the file's own.
  for (const char* first : {"inherits", "format"}) {
    std::stable_partition(settings.begin(), settings.end(), [&](const Setting& each) { return each.key == first; });
  }

  ProfileFile profile;
  if (const ProfileFile* amended = path.empty() ? nullptr : find_parent(name)) {
    profile = child_of(*amended);
    static_cast<Match&>(profile) = *amended;
    profile.description = amended->description;
  }
  std::set<std::string> seen;
  for (const auto& [key, value, line] : settings) {
    try {
      if (!seen.insert(key).second) throw bad_input("it is given twice");
      if (key == "format") {
        check_format(value);
      } else if (key == "inherits") {
        profile = parent_named(value, find_parent);
      } else {
        set_key(profile, key, value);
      }
    } catch (const Error& error) {
      throw bad_input("{}:{}: {}: {}", origin, line, key, error.what());
    }
  }
  // The system's limit would otherwise replace the one that this very file gives.
  if (seen.count("watchdog") > seen.count("watchdog_from")) profile.watchdog_from.clear();
  profile.name = name;
  profile.path = path;
  return profile;
}

std::vector<Setting> settings_of(const ProfileFile& profile) {
  std::vector<Setting> settings{{"format", profile_format}};
  for (const ProfileKey& key : profile_keys()) {
    Value value = key.write(profile);
    const bool is_no_condition = starts_with(key.name, "match.") && value == Value(Texts{});
    if (!is_no_condition) settings.push_back({std::string(key.name), std::move(value)});
  }
  for (const auto& [key, value] : profile.option_values) settings.push_back({key, value});
  return settings;
}

std::string to_toml(const ProfileFile& profile) {
  std::string text;
  for (const Setting& setting : settings_of(profile)) text += setting.key + " = " + to_toml(setting.value) + '\n';
  return text;
}

}  // namespace clslice
