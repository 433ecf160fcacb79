#include "bench/cpu_time.hpp"

#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>

namespace clslice::bench {
namespace {

// Zero for a thread that has just ended. std::clock would wrap after 36 minutes on 32-bit systems.
double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Linux's encoding, which pthread_getcpuclockid gives only to the holder of a pthread_t. /proc counts in 10 ms ticks.
clockid_t clock_of_thread(unsigned long thread_id) {
  constexpr unsigned long scheduler_time_of_thread = 6;
  return static_cast<clockid_t>(~thread_id << 3U | scheduler_time_of_thread);
}

}  // namespace

CpuTime CpuTime::now() {
  CpuTime time;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    if (name == "clslice") time.clslice += seconds_on(clock_of_thread(std::stoul(thread.path().filename())));
  }
  time.process = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  return time;
}

}  // namespace clslice::bench
