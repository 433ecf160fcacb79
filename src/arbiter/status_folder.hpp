// Where status files are. A process's own is in the user's runtime folder. Under `clslice run` it is one level down, in
// a folder for that run, and is left there for the command to collect.
#pragma once

#include <filesystem>
#include <vector>

#include "platform/descriptor.hpp"

namespace clslice {

/// Set by `clslice run` to its folder.
inline constexpr const char* run_folder_variable = "CLSLICE_RUN";

/// Read by `clslice run`, which also sets it if it has a timeout.
inline constexpr const char* hang_timeout_variable = "CLSLICE_HANG_TIMEOUT";

/// /dev/shm/clslice-UID, or the folder that CLSLICE_RUNTIME_DIR names. It does not depend on HOME or XDG_RUNTIME_DIR,
/// so that a service and a shell find the same folder. It is created if necessary, and files that killed processes left
/// behind are removed. Returns an empty path if the folder cannot be made private to this user.
std::filesystem::path prepare_runtime_folder();

/// The same, but throws an Error that gives the remedy.
std::filesystem::path require_runtime_folder();

/// The status files in the runtime folder, and in the subfolders of `clslice run`. Throws Error.
std::vector<std::filesystem::path> all_status_files();

/// The folder of the `clslice run` that this process is under. Empty if there is none, or it has ended.
std::filesystem::path enclosing_run_folder();

bool is_run_watching_for_hangs();

/// Tells that run, if there is one, that its program has got as far as the layer.
void note_layer_reached();

/// Tells that run that this process could make no status file. It works in a folder that is full.
void note_status_missing();

/// Whether the runtime folder is too full for another status file. Throws Error.
bool is_runtime_folder_full();

/// A new folder for one `clslice run`, which is removed when this object is destroyed.
class RunFolder {
 public:
  /// Throws Error.
  RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }
  bool was_layer_reached() const;
  bool is_status_missing() const;

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace clslice
