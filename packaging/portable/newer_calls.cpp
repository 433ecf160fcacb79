// What Debian 12's headers and libstdc++ ask of glibc, and glibc 2.17 lacks. All of it is hidden, so the host program
// and the driver keep the system's own. Each has an assembler name, so as not to redeclare a function of the headers.

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace clslice::newer {

extern char is_single_threaded __asm__("__libc_single_threaded");
char is_single_threaded = 0;  // Which is always safe: reference counts then stay atomic.

// Before 2.33 these were inline functions. The kernel's record is the same as glibc's on all three architectures.
int status_of_path(const char* path, struct stat64* status) __asm__("stat64");
int status_of_link(const char* path, struct stat64* status) __asm__("lstat64");
int status_of_file(int descriptor, struct stat64* status) __asm__("fstat64");

#ifdef __LP64__
constexpr long status_at_call = SYS_newfstatat;
int status_of_path_too(const char* path, struct stat64* status) __asm__("stat") __attribute__((alias("stat64")));
int status_of_link_too(const char* path, struct stat64* status) __asm__("lstat") __attribute__((alias("lstat64")));
#else
constexpr long status_at_call = SYS_fstatat64;
#endif

int status_of_path(const char* path, struct stat64* status) {
  return static_cast<int>(syscall(status_at_call, AT_FDCWD, path, status, 0));
}

int status_of_link(const char* path, struct stat64* status) {
  return static_cast<int>(syscall(status_at_call, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW));
}

int status_of_file(int descriptor, struct stat64* status) {
  return static_cast<int>(syscall(status_at_call, descriptor, "", status, AT_EMPTY_PATH));
}

/// It fails with ENOSYS before Linux 4.11.
int extended_status(int folder, const char* path, int flags, unsigned mask, void* status) __asm__("statx");
int extended_status(int folder, const char* path, int flags, unsigned mask, void* status) {
  return static_cast<int>(syscall(SYS_statx, folder, path, flags, mask, status));
}

int control_file_in_glibc(int descriptor, int command, ...) __asm__("fcntl");
int control_file(int descriptor, int command, ...) __asm__("fcntl64");
int control_file(int descriptor, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  return control_file_in_glibc(descriptor, command, argument);
}

int wait_in_glibc(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                  const timespec* end) __asm__("__real_pthread_cond_clockwait") __attribute__((weak));
int wait_on_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                  const timespec* end) __asm__("__wrap_pthread_cond_clockwait");

/// Before 2.30 it must wait by the time of day. If that is set forward it returns early, and libstdc++ sees as much.
int wait_on_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* end) {
  if (wait_in_glibc != nullptr) return wait_in_glibc(condition, mutex, clock, end);
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::time_t longest_seconds = 86'400;  // More could overflow a 32-bit time.
  timespec now{};
  timespec today{};
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &today);
  if (end->tv_sec < now.tv_sec) return ETIMEDOUT;
  const std::time_t seconds = end->tv_sec - now.tv_sec < longest_seconds ? end->tv_sec - now.tv_sec : longest_seconds;
  const std::int64_t until = (today.tv_sec + seconds) * second + today.tv_nsec + end->tv_nsec - now.tv_nsec;
  const timespec end_today{static_cast<std::time_t>(until / second), static_cast<long>(until % second)};
  return pthread_cond_timedwait(condition, mutex, &end_today);
}

using Destroy = void (*)(void*);
int at_thread_exit_in_glibc(Destroy destroy, void* object, void* library) __asm__("__cxa_thread_atexit_impl")
    __attribute__((weak));
int at_thread_exit(Destroy destroy, void* object, void* library) __asm__("__wrap___cxa_thread_atexit");

/// Before 2.18 it takes a key, whose destructor does not run for a thread that calls exit().
int at_thread_exit(Destroy destroy, void* object, void* library) {
  if (at_thread_exit_in_glibc != nullptr) return at_thread_exit_in_glibc(destroy, object, library);
  struct Entry {
    Destroy destroy;
    void* object;
    Entry* earlier;
  };
  static pthread_key_t key;
  static const int key_error = pthread_key_create(&key, [](void* latest) {
    for (auto* entry = static_cast<Entry*>(latest); entry != nullptr;) {
      const Entry taken = *entry;
      std::free(entry);
      taken.destroy(taken.object);
      entry = taken.earlier;
    }
  });
  auto* const entry = key_error == 0 ? static_cast<Entry*>(std::malloc(sizeof(Entry))) : nullptr;
  if (entry == nullptr) return -1;
  *entry = {destroy, object, static_cast<Entry*>(pthread_getspecific(key))};
  return pthread_setspecific(key, entry);
}

}  // namespace clslice::newer
