#include "arbiter/turn_file.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <memory>

#include "arbiter/status_folder.hpp"
#include "core/errors.hpp"
#include "core/fields.hpp"
#include "platform/files.hpp"

namespace clslice {
namespace {

constexpr auto table_bytes = static_cast<off_t>(sizeof(TurnTable));

/// The file gets its name only once it is complete. If several processes create it at once, the first wins.
void make_turn_file(const std::filesystem::path& path) {
  std::string draft = path.native() + "-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return;
  const auto table = std::make_unique<TurnTable>();
  errno = ENOSPC;  // A short write sets none.
  const bool is_made =
      write(file.get(), table.get(), sizeof(TurnTable)) == table_bytes && link(draft.c_str(), path.c_str()) == 0;
  const int error = is_made ? 0 : errno;
  unlink(draft.c_str());
  if (error != 0 && error != EEXIST) throw failure(0, "cannot make {}: {}", path.native(), std::strerror(error));
}

/// The lock only shows that the file is in use. Nobody ever waits for it. It lasts for as long as the descriptor or a
/// mapping made through it does.
bool mark_as_in_use(int descriptor) { return flock(descriptor, LOCK_SH | LOCK_NB) == 0; }

Descriptor open_turn_file(const std::filesystem::path& path) {
  if (!may_write(sizeof(TurnTable))) throw failure(0, "the limit on file sizes is too low for {}", path.native());
  if (access(path.c_str(), F_OK) != 0) make_turn_file(path);
  Descriptor file = KeptFile::open_to_keep(path);
  if (!file) throw failure(0, "cannot open {}: {}", path.native(), std::strerror(errno));
  mark_as_in_use(file.get());
  return file;
}

}  // namespace

// Leases hold times since boot, so a folder that survives a reboot must not pass old files on to the next boot.
std::filesystem::path TurnFile::path_for(const std::string& device_identity) {
  const std::string boot = read_attribute("/proc/sys/kernel/random/boot_id").value_or("");
  return require_runtime_folder() / (digest(device_identity + '\n' + boot) + ".turns");
}

TurnFile::TurnFile(std::filesystem::path path)
    : path_(std::move(path)), file_(path_, open_turn_file(path_), mark_as_in_use) {
  std::array<std::uint64_t, 2> header{};
  if (pread(file_.get(), header.data(), sizeof header, 0) != sizeof header) reject();
  if (header[0] != TurnTable::our_signature) reject();
  if (header[1] != TurnTable::our_version) reject("is from another version of clslice");
  if (lseek(file_.get(), 0, SEEK_END) != table_bytes) reject();

  void* memory = mmap(nullptr, sizeof(TurnTable), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (memory == MAP_FAILED) throw failure(0, "cannot map {}: {}", path_.native(), std::strerror(errno));
  table_ = static_cast<TurnTable*>(memory);
}

TurnFile::~TurnFile() { munmap(table_, sizeof(TurnTable)); }

// Touching a truncated part would raise SIGBUS, so a short file is extended again, and marked as damaged.
bool TurnFile::is_still_named() const {
  const auto found = file_.status();
  if (!found) return false;
  if (found->st_size < table_bytes && ftruncate(file_.get(), table_bytes) == 0 && table_ != nullptr)
    table_->signature = 0;
  return found->st_nlink != 0;
}

bool TurnFile::check() const {
  if (!is_still_named()) return false;
  std::uint64_t latest = table_->turn;  // The time is in the upper bits.
  for (const TurnTable::Word& slot : table_->slots) latest = std::max<std::uint64_t>(latest, slot);
  // The clock is read last, so that no delay of ours makes a lease look too long.
  const bool is_sound = table_->signature == TurnTable::our_signature && table_->version == TurnTable::our_version &&
                        Lease{latest}.until() <= std::chrono::steady_clock::now() + Lease::longest + 2 * Lease::tick;
  if (!is_sound) reject();
  return true;
}

void TurnFile::reject(const char* fault) const {
  if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0 && is_still_named()) unlink(path_.c_str());
  throw failure(0, "{} {}", path_.native(), fault);
}

void TurnFile::ring(Ticket ticket) const {
  is_still_named();
  ++table_->bell_of(ticket);
  syscall(SYS_futex, &table_->bell_of(ticket), FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

std::uint32_t TurnFile::wait_for_ring(Ticket ticket, std::uint32_t count) const {
  syscall(SYS_futex, &table_->bell_of(ticket), FUTEX_WAIT, count, nullptr, nullptr, 0);
  is_still_named();
  return table_->bell_of(ticket);
}

}  // namespace clslice
