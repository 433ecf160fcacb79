#include "layer/saved_binaries.hpp"

#include <deque>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "layer/layer.hpp"
#include "program/unit_text.hpp"

namespace clslice::layer {
namespace {

// The newest are kept in memory as well, so that within a process nothing depends on the disk cache.
constexpr std::size_t most_bytes_in_memory = 32U << 20U;

struct RecentBinaries {
  std::mutex mutex;  // Guards the rest.
  std::deque<std::pair<std::string, std::string>> entries;
  std::size_t bytes = 0;
  std::optional<std::string> generation;  // Set once the program has been given it.
};

// A record is a list of names and values, and a reader skips the names that it does not know. So a new part needs only
// a new name. A change in the meaning of a part needs a new format.
constexpr const char* record_format = "origin-2";
constexpr const char* first_record_format = "origin";

std::string encode_origin(const Origin& origin) {
  const auto seconds = [](auto time) {
    return std::chrono::ceil<std::chrono::seconds>(time.time_since_epoch()).count();
  };
  return join_fields({"recipe", origin.recipe ? origin.recipe->serialize() : "", "obstacle", origin.obstacle,
                      "fingerprint", origin.fingerprint, "folder", origin.working_folder, "il", origin.il, "start",
                      origin.build_start ? std::to_string(seconds(*origin.build_start)) : ""});
}

Origin decode_origin(std::string_view record) {
  const std::vector<std::string> fields = split_fields(record);
  Origin origin;
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    if (fields[at] == "recipe") origin.recipe = Recipe::deserialize(fields[at + 1]);
    if (fields[at] == "obstacle") origin.obstacle = fields[at + 1];
    if (fields[at] == "fingerprint") origin.fingerprint = fields[at + 1];
    if (fields[at] == "folder") origin.working_folder = fields[at + 1];
    if (fields[at] == "il") origin.il = fields[at + 1];
    if (fields[at] == "start" && !fields[at + 1].empty())
      origin.build_start.emplace(std::chrono::seconds(parse_count(fields[at + 1])));
  }
  return origin;
}

std::string binary_key(const char* format, std::string_view binary) {
  return join_fields({format, std::to_string(binary.size()), digest(binary)});
}

std::optional<std::string> recall_record(const Runtime& runtime, const std::string& key) {
  auto& recent = forever<RecentBinaries>();
  std::unique_lock lock(recent.mutex);
  for (auto entry = recent.entries.rbegin(); entry != recent.entries.rend(); ++entry) {
    if (entry->first == key) return entry->second;
  }
  lock.unlock();
  return runtime.cache().get(key, DiskCache::Kind::record);
}

/// The first format has no fingerprint, so its included files must be older than the record itself.
std::optional<Origin> origin_in_first_format(const DiskCache& cache, std::string_view binary,
                                             std::string_view platform_name) {
  const std::string key = binary_key(first_record_format, binary);
  const std::vector<std::string> fields = split_fields(cache.get(key).value_or(""));
  auto recipe = fields.size() == 2 ? Recipe::deserialize(fields[0]) : std::nullopt;
  if (!recipe) return std::nullopt;
  const FileSnapshot files(*recipe, platform_name);
  if (!files.is_untouched_since(cache.written_at(key))) return std::nullopt;
  return Origin{std::move(recipe), "", files.fingerprint};
}

}  // namespace

void remember_binary(const Runtime& runtime, std::string_view binary, const Origin& origin) {
  const std::string key = binary_key(record_format, binary);
  if (!origin.recipe && origin.il.empty() && recall_record(runtime, key)) return;
  const std::string record = encode_origin(origin);
  runtime.cache().put(key, record, DiskCache::Kind::record);

  auto& recent = forever<RecentBinaries>();
  const std::lock_guard lock(recent.mutex);
  recent.bytes += recent.entries.emplace_back(key, record).second.size();
  for (; recent.bytes > most_bytes_in_memory; recent.entries.pop_front()) {
    recent.bytes -= recent.entries.front().second.size();
  }
}

Origin origin_of_binary(const Runtime& runtime, std::string_view binary, std::string_view platform_name) {
  const std::string key = binary_key(record_format, binary);
  if (const auto record = recall_record(runtime, key)) return decode_origin(*record);
  const DiskCache& cache = runtime.cache();
  if (const auto origin = origin_in_first_format(cache, binary, platform_name)) {
    remember_binary(runtime, binary, *origin);
    return *origin;
  }

  Origin unknown{std::nullopt,
                 "its program was loaded from a binary whose source clslice has not seen. Clear the program's kernel "
                 "cache, so that it builds from source, or name the kernel in the offset_safe option if it qualifies",
                 ""};
  auto& recent = forever<RecentBinaries>();
  std::unique_lock lock(recent.mutex);
  const std::optional<std::string> generation = recent.generation;
  lock.unlock();
  // Its record may have been lost, which calls for a new generation. But a binary that ships with the program would
  // reappear in every generation, and make all other programs rebuild each time. So each binary causes only one new
  // generation, and only if that fact can be stored.
  if (generation && cache.put(key, encode_origin(unknown), DiskCache::Kind::record)) cache.end_generation(*generation);
  return unknown;
}

std::string driver_suffix(const Runtime& runtime) {
  auto& recent = forever<RecentBinaries>();
  const std::lock_guard lock(recent.mutex);
  if (!recent.generation) recent.generation = runtime.cache().generation();
  return "+clslice" + (recent.generation->empty() ? "" : '.' + *recent.generation);
}

}  // namespace clslice::layer
