#include "platform/kept_file.hpp"

#include <fcntl.h>

#include <utility>

namespace clslice {

Descriptor KeptFile::open_to_keep(const std::filesystem::path& path) {
  return Descriptor::set_aside(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
}

KeptFile::KeptFile(std::filesystem::path path, Descriptor file, TakeLock take_lock)
    : path_(std::move(path)), identity_(file.identity()), take_lock_(take_lock), file_(std::move(file)) {}

int KeptFile::get() const {
  const std::lock_guard lock(mutex_);
  if (const int number = file_.get(); number >= 0) return number;
  reopen();
  return file_.get();
}

std::optional<struct stat> KeptFile::status() const {
  const std::lock_guard lock(mutex_);
  if (auto found = file_.status()) return found;
  reopen();
  return file_.status();
}

void KeptFile::reopen() const {
  // Close the old descriptor first. The new one may get the same number, and the old object would then mistake it for
  // its own and close it.
  file_ = Descriptor();
  Descriptor opened = open_to_keep(path_);
  if (const auto found = opened.status(); !found || !identity_.matches(*found)) return;
  take_lock_(opened.get());
  file_ = std::move(opened);
}

}  // namespace clslice
