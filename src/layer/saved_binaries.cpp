#include "layer/saved_binaries.hpp"

#include <deque>

#include "core/fields.hpp"
#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

// The newest are kept in memory as well, so that within a process nothing depends on the disk cache.
constexpr std::size_t most_bytes_in_memory = 32U << 20U;

struct RecentBinaries {
  std::mutex mutex;
  std::deque<std::pair<std::string, std::string>> entries;
  std::size_t bytes = 0;
};

std::string binary_key(std::string_view binary) {
  return join_fields({"origin", std::to_string(binary.size()), digest(binary)});
}

std::optional<std::string> recall_origin(const Runtime& runtime, const std::string& key) {
  auto& recent = forever<RecentBinaries>();
  std::unique_lock lock(recent.mutex);
  for (auto entry = recent.entries.rbegin(); entry != recent.entries.rend(); ++entry) {
    if (entry->first == key) return entry->second;
  }
  lock.unlock();
  return runtime.cache().get(key);
}

}  // namespace

void remember_binary(const Runtime& runtime, std::string_view binary, const Origin& origin) {
  const std::string key = binary_key(binary);
  const std::string value = join_fields({origin.recipe->serialize(), origin.identity});
  runtime.cache().put(key, value);

  auto& recent = forever<RecentBinaries>();
  const std::lock_guard lock(recent.mutex);
  recent.bytes += recent.entries.emplace_back(key, value).second.size();
  for (; recent.bytes > most_bytes_in_memory; recent.entries.pop_front()) {
    recent.bytes -= recent.entries.front().second.size();
  }
}

Origin origin_of_binary(const Runtime& runtime, std::string_view binary) {
  const std::vector<std::string> fields = split_fields(recall_origin(runtime, binary_key(binary)).value_or(""));
  if (auto recipe = fields.size() == 2 ? Recipe::deserialize(fields[0]) : std::nullopt) {
    return {std::move(recipe), "", fields[1]};
  }
  return {std::nullopt,
          "its program was loaded from a binary whose source clslice has not seen. Clear the program's kernel cache, "
          "so that it builds from source, or name the kernel in the offset_safe option if it qualifies",
          ""};
}

}  // namespace clslice::layer
