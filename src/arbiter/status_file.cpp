#include "arbiter/status_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <new>

#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "platform/files.hpp"

namespace clslice {
namespace {

constexpr const char* status_extension = ".status";

const StatusLayout& layout_of(const ProcessStatus& process) {
  return process.version == first_status_layout.version ? first_status_layout : status_layout;
}

// Allocated, not just extended: a write through the mapping to a full disk would raise SIGBUS.
bool allocate_status(int descriptor, std::size_t kernels) {
  const std::size_t bytes = status_layout.file_bytes(kernels);
  return may_write(bytes) && posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) == 0;
}

}  // namespace

StatusFile::StatusFile(const std::filesystem::path& folder) {
  // The file gets its real name only once it is locked and filled in. Otherwise a reader would take it for one that a
  // dead process left behind.
  std::string draft = folder / (std::to_string(getpid()) + "-XXXXXX");
  void* memory = folder.empty() ? MAP_FAILED : map_new_file(draft);
  if (memory == MAP_FAILED) {
    memory = mmap(nullptr, sizeof(Mapping), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
  }

  mapping_ = static_cast<Mapping*>(memory);
  process() = {};
  process().pid = getpid();
  process().program.assign(program_invocation_short_name);
  if (file_) rename(draft.c_str(), path_.c_str());
}

void* StatusFile::map_new_file(std::string& draft) {
  Descriptor file = Descriptor::set_aside(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return MAP_FAILED;
  mapped_lock_.emplace(draft);  // First, since it closes a descriptor of the file, which would drop the record lock.
  void* memory = take_record_lock(file.get()) && allocate_status(file.get(), 1)
                     ? mmap(nullptr, sizeof(Mapping), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) {
    mapped_lock_.reset();
    unlink(draft.c_str());
  } else {
    path_ = draft + status_extension;
    file_.emplace(path_, std::move(file), take_record_lock);
  }
  return memory;
}

StatusFile::~StatusFile() { munmap(mapping_, sizeof(Mapping)); }

bool StatusFile::make_room(std::size_t kernels) { return !file_ || allocate_status(file_->get(), kernels); }

std::size_t StatusFile::add_kernel(std::string_view name, std::size_t device) {
  const std::size_t index = kernel_count_;
  // A new file already has room for the first kernel.
  if (index == ProcessStatus::most_kernels || (!make_room(index + 1) && index != 0)) {
    kernel(index - 1).name.assign(other_kernels_name);
    return index - 1;
  }
  kernel(index).name.assign(name);
  kernel(index).device = device;
  process().kernel_count = kernel_count_ = index + 1;
  return index;
}

StatusCopy StatusFile::copy() const {
  const KernelTotals* first = mapping_->kernels.data();
  StatusCopy status{mapping_->process, {first, first + kernel_count_}};
  for (KernelTotals& kernel : status.kernels) kernel.device %= ProcessStatus::most_devices;
  return status;
}

void StatusFile::mend() {
  const std::size_t kernels = std::max<std::size_t>(kernel_count_, 1);
  const auto found = file_ ? file_->status() : std::nullopt;
  if (found && found->st_size < static_cast<off_t>(status_layout.file_bytes(kernels))) make_room(kernels);
}

Controls StatusFile::controls() const {
  ProcessStatus found;
  const auto signature = found.signature;
  constexpr ssize_t bytes = offsetof(ProcessStatus, controls) + sizeof(StoredControls);
  const bool is_whole = file_ && pread(file_->get(), &found, bytes, 0) == bytes && found.signature == signature;
  return is_whole ? controls_from(found.controls) : Controls{};
}

Controls controls_from(const StoredControls& stored) {
  if (stored.is_paused > 1 || stored.priority < 0 || stored.priority > StoredControls::normal_priority + 1) return {};
  Options options;
  if (stored.budget.count() != 0) options.budget = stored.budget;
  if (stored.share != 0) options.share = stored.share;
  if (stored.priority != 0) options.priority = static_cast<Priority>(stored.priority - StoredControls::normal_priority);
  try {
    check_ranges(options);
  } catch (const Error&) {
    return {};
  }
  return {stored.is_paused != 0, options.budget, options.share, options.priority};
}

void write_controls(const std::filesystem::path& file, const Controls& controls) {
  const StoredControls stored{
      controls.is_paused ? 1U : 0U, controls.budget.value_or(Duration{}), controls.share.value_or(0),
      controls.priority ? static_cast<int>(*controls.priority) + StoredControls::normal_priority : 0};
  const Descriptor opened(open(file.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
  if (!opened || pwrite(opened.get(), &stored, sizeof stored, offsetof(ProcessStatus, controls)) != sizeof stored)
    throw failure(0, "cannot write to {}: {}", file.native(), std::strerror(errno));
}

void StatusFile::remove() { unlink(path_.c_str()); }

bool is_status_file(const std::filesystem::path& file) { return file.extension() == status_extension; }

std::optional<ProcessStatus> read_process_status(const std::filesystem::path& file) {
  const auto bytes = read_start(file, sizeof(ProcessStatus));
  if (!bytes) return std::nullopt;
  ProcessStatus process;
  const auto signature = process.signature;
  std::memcpy(static_cast<void*>(&process), bytes->data(), bytes->size());
  const StatusLayout& layout = layout_of(process);
  if (layout.version != status_version) process.details = {};  // Its first kernel lies there.
  if (bytes->size() < layout.process_bytes || process.signature != signature || process.version != layout.version ||
      process.device_count > ProcessStatus::most_devices || process.kernel_count > ProcessStatus::most_kernels) {
    return std::nullopt;
  }
  for (DeviceStatus& device : process.devices) {
    if (device.turn.kernel >= process.kernel_count) device.turn.kernel = TurnStatus::batch;
  }
  const auto is_possible = [](const DeviceDetails& details) { return is_possible_time(details.build_time); };
  return std::all_of(process.details.begin(), process.details.end(), is_possible) ? std::optional(process)
                                                                                  : std::nullopt;
}

std::optional<StatusCopy> read_status(const std::filesystem::path& file) {
  const auto process = read_process_status(file);
  if (!process) return std::nullopt;
  StatusCopy status{*process, std::vector<KernelTotals>(static_cast<std::size_t>(process->kernel_count))};
  const StatusLayout& layout = layout_of(*process);
  const auto bytes = read_start(file, layout.file_bytes(status.kernels.size()));
  if (!bytes || bytes->size() != layout.file_bytes(status.kernels.size())) return std::nullopt;
  for (std::size_t index = 0; index < status.kernels.size(); ++index) {
    std::memcpy(static_cast<void*>(&status.kernels[index]), bytes->data() + layout.file_bytes(index),
                layout.kernel_bytes);
    const KernelTotals& kernel = status.kernels[index];
    if (kernel.device >= ProcessStatus::most_devices || !kernel.has_possible_times()) return std::nullopt;
  }
  return status;
}

}  // namespace clslice
