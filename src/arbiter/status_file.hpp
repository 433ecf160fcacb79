// Both sides of a status file: the owner's mapping, and a reader's copy.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "arbiter/controls.hpp"
#include "arbiter/owner_locks.hpp"
#include "arbiter/status.hpp"
#include "platform/kept_file.hpp"

namespace clslice {

struct StatusCopy {
  ProcessStatus process;
  std::vector<KernelTotals> kernels;
};

/// This process's status. It holds the owner's locks on the file. Not thread-safe.
class StatusFile {
 public:
  /// Where no file can be made in `folder`, the status is kept in memory alone. Throws std::bad_alloc.
  explicit StatusFile(const std::filesystem::path& folder);
  StatusFile(const StatusFile&) = delete;
  StatusFile& operator=(const StatusFile&) = delete;

  /// Leaves the file for a reader to collect.
  ~StatusFile();

  bool is_in_folder() const { return file_.has_value(); }

  ProcessStatus& process() { return mapping_->process; }
  KernelTotals& kernel(std::size_t index) { return mapping_->kernels[index]; }

  /// Returns the kernel's index. When no more kernels fit, returns the last index, which then stands for all the
  /// others.
  std::size_t add_kernel(std::string_view name, std::size_t device);

  StatusCopy copy() const;

  /// Restores the file's length if it has been truncated, since touching the missing part would raise SIGBUS.
  void mend();

  /// None if the file is damaged. Thread-safe.
  Controls controls() const;

  /// Takes the file out of its folder. The status can still be written.
  void remove();

 private:
  struct Mapping {
    ProcessStatus process;
    std::array<KernelTotals, ProcessStatus::most_kernels> kernels;
  };

  /// `draft` is a pattern for mkostemp. Returns MAP_FAILED, and leaves no file, if any step fails.
  void* map_new_file(std::string& draft);
  bool make_room(std::size_t kernels);

  std::filesystem::path path_;
  std::optional<KeptFile> file_;
  std::optional<MappedLock> mapped_lock_;
  Mapping* mapping_ = nullptr;
  std::size_t kernel_count_ = 0;  // Our own copy, since another process may have overwritten the count in the file.
};

/// None if any is out of range.
Controls controls_from(const StoredControls& stored);

/// Whether the name is that of a status file that is ready to be read.
bool is_status_file(const std::filesystem::path& file);

// A process must not call these on its own file: closing any descriptor of a file drops its record lock.

/// Empty if the file is gone, damaged or of an unknown version. What an older version lacks is zero. Every index in the
/// copy is in range.
std::optional<StatusCopy> read_status(const std::filesystem::path& file);

/// The same without the kernels' totals, for a reader that polls often.
std::optional<ProcessStatus> read_process_status(const std::filesystem::path& file);

/// Replaces the controls of the file's owner. Throws Error.
void write_controls(const std::filesystem::path& file, const Controls& controls);

}  // namespace clslice
