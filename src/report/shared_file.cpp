#include "report/shared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/errors.hpp"
#include "platform/files.hpp"
#include "platform/guest_output.hpp"

namespace clslice {

SharedFile::SharedFile(std::string path)
    : path_(std::move(path)),
      file_(Descriptor::set_aside(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, DEFFILEMODE))) {
  if (!file_) fail(errno);
  // If we kept a read end of our own pipe, we would block for ever once it was full and its real reader had gone. Until
  // the new descriptor replaces it, the first descriptor is the reader that keeps this open() from blocking.
  if (const auto file = file_.status(); file && S_ISFIFO(file->st_mode)) {
    Descriptor writer = Descriptor::set_aside(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!writer) fail(errno);
    file_ = std::move(writer);
  }
  // Not flock, which a child that the host forks meanwhile would go on holding.
  while (lockf(file_.get(), F_LOCK, 0) != 0 && errno == EINTR) {
  }
}

std::uint64_t SharedFile::size() const {
  const auto file = file_.status();
  if (!file) fail(EBADF);
  return S_ISREG(file->st_mode) ? file->st_size : 0;
}

std::string SharedFile::read(std::uint64_t offset, std::size_t most_bytes) const {
  std::string bytes(most_bytes, '\0');
  const ssize_t count = pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count < 0) fail(errno);
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

void SharedFile::write(std::uint64_t offset, std::string_view bytes) {
  const std::uint64_t end = offset + bytes.size();
  if (!may_write(end)) fail(EFBIG);
  lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET);
  if (const int error = write_without_signals(file_.get(), bytes)) fail(error);
  if (size() > end && ftruncate(file_.get(), static_cast<off_t>(end)) != 0) fail(errno);
}

void SharedFile::fail(int error) const { throw failure(0, "cannot write '{}': {}", path_, std::strerror(error)); }

}  // namespace clslice
