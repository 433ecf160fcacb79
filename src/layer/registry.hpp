#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "layer/layer.hpp"

namespace clslice::layer {

/// Our record for each object of one type that the program holds. OpenCL does not say when an object goes, and its
/// own count includes the driver's references, so the program's are counted here. Thread-safe; the lock is a leaf.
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

  /// The same, unless there is a record. Returns the one that stands.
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

  void release(Raw raw) {
    std::shared_ptr<Record> last;  // Destroyed after the lock is gone.
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(raw);
    if (entry == entries_.end() || --entry->second.references != 0) return;
    last = std::move(entry->second.record);
    entries_.erase(entry);
  }

  /// Counts the program's calls of the table's `Retain` and `Release`.
  template <auto Retain, auto Release>
  static void hook_counting(DriverTable& table) {
    hook(table.*Retain, [](Raw raw) {
      get().retain(raw);
      return (driver().*Retain)(raw);
    });
    hook(table.*Release, [](Raw raw) {
      get().release(raw);  // First, since the driver may then give the address to another thread.
      return (driver().*Release)(raw);
    });
  }

 private:
  struct Entry {
    std::size_t references = 0;
    std::shared_ptr<Record> record;
  };

  mutable std::mutex mutex_;
  std::unordered_map<Raw, Entry> entries_;
};

}  // namespace clslice::layer
