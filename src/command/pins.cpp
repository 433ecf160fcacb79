#include "command/pins.hpp"

#include <mutex>
#include <unordered_map>

#include "core/forever.hpp"
#include "driver/handle.hpp"

namespace clslice {
namespace {

struct PinnedValue {
  std::size_t launches = 0;
  std::size_t releases = 0;
  cl_int (*release)(void*) = nullptr;
};

struct PinTable {
  std::mutex mutex;  // A leaf.
  std::unordered_map<void*, PinnedValue> values;
};

void pin_value(void* value) {
  auto& table = forever<PinTable>();
  const std::lock_guard lock(table.mutex);
  ++table.values[value].launches;
}

void unpin_value(void* value) {
  auto& table = forever<PinTable>();
  std::unique_lock lock(table.mutex);
  const auto entry = table.values.find(value);
  if (--entry->second.launches != 0) return;
  const PinnedValue pinned = entry->second;
  table.values.erase(entry);
  lock.unlock();
  for (std::size_t i = 0; i < pinned.releases; ++i) pinned.release(value);
}

}  // namespace

// Delegating makes the destructor undo the earlier pins if a later one throws.
Pins::Pins(const Arguments& arguments) : Pins() {
  using Kind = Arguments::Kind;
  arguments.for_each([&](const Arguments::Entry& argument) {
    const bool may_be_handle = argument.kind == Kind::value || argument.kind == Kind::object ||
                               argument.kind == Kind::memory || argument.kind == Kind::sampler;
    void* value = may_be_handle && argument.bytes.size() == sizeof(void*) ? from_bytes<void*>(argument.bytes) : nullptr;
    if (value == nullptr) return;
    pins_.reserve(pins_.size() + 1);
    if (argument.kind == Kind::memory) {
      MemoryHandle::retain(static_cast<cl_mem>(value)).release();
    } else if (argument.kind == Kind::sampler) {
      SamplerHandle::retain(static_cast<cl_sampler>(value)).release();
    } else {
      pin_value(value);
    }
    pins_.push_back({argument.kind, value});
  });
}

Pins& Pins::operator=(Pins other) noexcept {
  pins_.swap(other.pins_);
  return *this;
}

Pins::~Pins() {
  for (const auto& [kind, value] : pins_) {
    if (kind == Arguments::Kind::memory) {
      driver().clReleaseMemObject(static_cast<cl_mem>(value));
    } else if (kind == Arguments::Kind::sampler) {
      driver().clReleaseSampler(static_cast<cl_sampler>(value));
    } else {
      unpin_value(value);
    }
  }
}

cl_int release_unless_pinned(void* object, cl_int (*release)(void*)) {
  auto& table = forever<PinTable>();
  std::unique_lock lock(table.mutex);
  const auto entry = table.values.find(object);
  if (entry == table.values.end()) {
    lock.unlock();
    return release(object);
  }
  ++entry->second.releases;
  entry->second.release = release;
  return CL_SUCCESS;
}

}  // namespace clslice
