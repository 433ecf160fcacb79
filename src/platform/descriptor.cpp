#include "platform/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace clslice {
namespace {

// Above what most programs reach, and within the 64 that a 64-bit process has before the kernel must enlarge its table.
constexpr int least_number_set_aside = 48;

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  struct stat file {};
  if (number_ >= 0 && fstat(number_, &file) == 0) identity_ = {file.st_dev, file.st_ino};
}

Descriptor Descriptor::set_aside(int number) {
  Descriptor opened(number);
  if (!opened) return opened;
  // The limit on descriptors may leave no high number.
  for (const int least : {least_number_set_aside, STDERR_FILENO + 1}) {
    if (number >= least) break;
    if (Descriptor moved(fcntl(opened.get(), F_DUPFD_CLOEXEC, least)); moved) return moved;
  }
  return opened;
}

Descriptor::Descriptor(Descriptor&& other) noexcept
    : number_(std::exchange(other.number_, -1)), identity_(other.identity_) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(identity_, other.identity_);
  return *this;
}

Descriptor::~Descriptor() {
  const int error = errno;
  if (status()) close(number_);
  errno = error;
}

std::optional<struct stat> Descriptor::status() const {
  struct stat file {};
  if (number_ < 0 || fstat(number_, &file) != 0 || !identity_.matches(file)) return std::nullopt;
  return file;
}

}  // namespace clslice
