// Linked as the archive's programs are, it succeeds if what packaging/portable supplies behaves as a new glibc does.

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <string>
#include <thread>
#include <tuple>

namespace {

int constructions = 0;
__attribute__((constructor)) void construct() { ++constructions; }

bool waits_until_its_end() {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const timespec end{now.tv_sec + 1, now.tv_nsec / 2};
  pthread_mutex_lock(&mutex);
  int status = 0;
  while (status == 0) status = pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &end);
  clock_gettime(CLOCK_MONOTONIC, &now);
  return status == ETIMEDOUT && std::tie(now.tv_sec, now.tv_nsec) >= std::tie(end.tv_sec, end.tv_nsec);
}

bool destroys_thread_locals_in_reverse() {
  static std::string order;
  struct Noted {
    char name;
    ~Noted() { order += name; }
  };
  std::thread([] {
    thread_local const Noted first{'a'};
    thread_local const Noted second{'b'};
  }).join();
  return order == "ba";
}

bool tells_of_files() {
  struct stat link {};
  struct stat target {};
  struct stat opened {};
  const int null = open("/dev/null", O_RDONLY);
  return lstat("/proc/self", &link) == 0 && S_ISLNK(link.st_mode) && stat("/proc/self", &target) == 0 &&
         S_ISDIR(target.st_mode) && fstat(null, &opened) == 0 && S_ISCHR(opened.st_mode) &&
         fcntl(null, F_DUPFD, 100) == 100 && stat("/dev/null/none", &target) == -1 && errno == ENOTDIR;
}

}  // namespace

int main() {
  int failures = 0;
  const auto expect = [&](bool holds, const char* subject) {
    if (!holds) std::printf("Wrong: %s\n", subject);
    failures += holds ? 0 : 1;
  };
  expect(constructions == 1, "constructors");
  expect(waits_until_its_end(), "a timed wait");
  expect(destroys_thread_locals_in_reverse(), "thread-local destructors");
  expect(tells_of_files(), "stat or fcntl");
  return failures;
}
