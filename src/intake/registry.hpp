#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/forever.hpp"

namespace clslice {

/// The layer's record for each object of one type that the program holds. OpenCL does not say when an object is
/// destroyed, and its reference count includes the driver's own references, so the program's are counted here.
/// Thread-safe; the lock is a leaf.
template <class Raw, class Record>
class Registry {
 public:
  static Registry& get() { return forever<Registry>(); }

  /// With one reference. It replaces a stale record of the same address.
  void add(Raw raw, std::shared_ptr<Record> record) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[raw];
    entry.references = 1;
    entry.record.swap(record);
  }

  /// The same, unless there already is a record. Returns the record that is in place.
  std::shared_ptr<Record> add_if_absent(Raw raw, const std::shared_ptr<Record>& record) {
    const std::lock_guard lock(mutex_);
    return entries_.try_emplace(raw, Entry{1, record}).first->second.record;
  }

  /// Null if there is none.
  std::shared_ptr<Record> find(Raw raw) const {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(raw);
    return entry != entries_.end() ? entry->second.record : nullptr;
  }

  void retain(Raw raw) {
    const std::lock_guard lock(mutex_);
    if (const auto entry = entries_.find(raw); entry != entries_.end()) ++entry->second.references;
  }

  /// Returns the record if that was the last reference, so that it is destroyed after the lock is gone.
  std::shared_ptr<Record> release(Raw raw) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(raw);
    if (entry == entries_.end() || --entry->second.references != 0) return nullptr;
    std::shared_ptr<Record> last = std::move(entry->second.record);
    entries_.erase(entry);
    return last;
  }

  std::vector<std::shared_ptr<Record>> all() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Record>> records;
    for (const auto& [raw, entry] : entries_) records.push_back(entry.record);
    return records;
  }

 private:
  struct Entry {
    std::size_t references = 0;
    std::shared_ptr<Record> record;
  };

  mutable std::mutex mutex_;
  std::unordered_map<Raw, Entry> entries_;
};

}  // namespace clslice
