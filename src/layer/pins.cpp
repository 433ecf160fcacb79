#include "layer/pins.hpp"

#include <unordered_map>

#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

struct Pin {
  std::size_t launches = 0;
  std::size_t releases = 0;
  cl_int (*release)(void*) = nullptr;
};

struct PinTable {
  std::mutex mutex;  // A leaf.
  std::unordered_map<void*, Pin> pins;
};

template <class Raw, auto Release>
cl_int release_unless_pinned(Raw raw) {
  auto& table = forever<PinTable>();
  std::unique_lock lock(table.mutex);
  const auto entry = table.pins.find(raw);
  if (entry == table.pins.end()) {
    lock.unlock();
    return (driver().*Release)(raw);
  }
  ++entry->second.releases;
  entry->second.release = [](void* value) { return (driver().*Release)(static_cast<Raw>(value)); };
  return CL_SUCCESS;
}

}  // namespace

Pins::Pins(const Arguments& arguments) {
  arguments.for_each([&](const Arguments::Entry& argument) {
    const bool may_be_handle = argument.kind == Arguments::Kind::value || argument.kind == Arguments::Kind::object;
    if (!may_be_handle || argument.bytes.size() != sizeof(void*)) return;
    if (void* value = from_bytes<void*>(argument.bytes)) values_.push_back(value);
  });
  auto& table = forever<PinTable>();
  const std::lock_guard lock(table.mutex);
  for (void* value : values_) ++table.pins[value].launches;
}

Pins::~Pins() {
  auto& table = forever<PinTable>();
  for (void* value : values_) {
    std::unique_lock lock(table.mutex);
    const auto entry = table.pins.find(value);
    if (--entry->second.launches != 0) continue;
    const Pin pin = entry->second;
    table.pins.erase(entry);
    lock.unlock();
    for (std::size_t i = 0; i < pin.releases; ++i) pin.release(value);
  }
}

void hook_pins(DriverTable& table) {
  hook(table.clReleaseMemObject, release_unless_pinned<cl_mem, &DriverTable::clReleaseMemObject>);
  hook(table.clReleaseSampler, release_unless_pinned<cl_sampler, &DriverTable::clReleaseSampler>);
}

}  // namespace clslice::layer
