// What the layer's parts share. Everything here lives until the process ends, since the program may call at any time.
#pragma once

#include <string>
#include <type_traits>

#include "clslice/export.hpp"
#include "core/forever.hpp"
#include "intake/registry.hpp"
#include "intake/runtime.hpp"

namespace clslice::layer {

/// Puts the layer above `next`, and returns its table. A second call returns a table that only passes through, and so
/// does the first if a variable or a rule turns clslice off.
/// Exported, so that a copy of the library that a loader opens defers to the one that the program links.
CLSLICE_API const DriverTable* install(const DriverTable& next);

bool is_installed();

/// Starts the runtime with these options, or if it has started changes its budget and share. Throws Error.
void configure(const Options& options);

/// Sets the options that the runtime will start with. Returns false if it has already started.
bool try_preset(const Options& options);

/// Is offered each warning that would go to stderr. Returns whether it has handled it.
using WarningTaker = bool (*)(const std::string&);
void divert_warnings(WarningTaker take);

/// Started from the variables on first use. Null, after one warning, if they are bad.
Runtime* runtime() noexcept;

/// Those that runtime() started with, once it has. This takes no lock, which in a forked child may be held for ever.
const Options& first_options();

/// Goes to the program's on_warning, or else to stderr, and to the log if that is no terminal.
void warn(const std::string& text) noexcept;

/// With the status file, and the observers that the variables ask for. Throws Error.
Runtime::Environment make_environment();

// Each part puts its own entry points into the table.
void hook_extensions(DriverTable& table);
void hook_events(DriverTable& table);
void hook_kernels(DriverTable& table);
void hook_launches(DriverTable& table);
void hook_objects(DriverTable& table);
void hook_programs(DriverTable& table);
void hook_other_commands(DriverTable& table);
void hook_queues(DriverTable& table);
void hook_transfers(DriverTable& table);

/// What the program is told of `error`.
inline cl_int status_of(const Error& error) { return error.code() < 0 ? error.code() : CL_OUT_OF_RESOURCES; }

/// An entry point that the driver lacks stays missing.
template <class Entry>
void hook(Entry& entry, std::common_type_t<Entry> ours) {
  if (entry != nullptr) entry = ours;
}

/// Updates our own records of a call that has succeeded. If that fails, the affected launches are left to the driver.
template <class Action>
void quietly(const Action& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
    // The program's call must return what the driver did.
  }
}

/// Counts the program's calls of the table's `Retain` and `Release` in the registry of `Record`s.
template <class Raw, class Record, auto Retain, auto Release>
void hook_counting(DriverTable& table) {
  hook(table.*Retain, [](Raw raw) {
    Registry<Raw, Record>::get().retain(raw);
    return (driver().*Retain)(raw);
  });
  hook(table.*Release, [](Raw raw) {
    // First, since the driver may then reuse the address for another thread.
    Registry<Raw, Record>::get().release(raw);

    return (driver().*Release)(raw);
  });
}

}  // namespace clslice::layer
