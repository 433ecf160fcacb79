#pragma once

#include <iterator>
#include <map>
#include <memory>

namespace clslice {

/// The object that is stored under `key`, if anyone still holds it, or else a new one from `make`.
template <class Key, class Value, class Make>
std::shared_ptr<Value> shared_entry(std::map<Key, std::weak_ptr<Value>>& entries, Key key, const Make& make) {
  for (auto entry = entries.begin(); entry != entries.end();) {
    entry = entry->second.expired() ? entries.erase(entry) : std::next(entry);
  }
  std::shared_ptr<Value> value = entries[key].lock();
  if (!value) entries[key] = value = make();
  return value;
}

}  // namespace clslice
