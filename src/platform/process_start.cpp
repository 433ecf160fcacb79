#include "platform/process_start.hpp"

#include <unistd.h>

#include <cstdlib>
#include <ctime>

#include "core/text.hpp"
#include "platform/files.hpp"

namespace clslice {

std::chrono::system_clock::time_point process_start() {
  using namespace std::chrono;
  static const system_clock::time_point start = []() -> system_clock::time_point {
    constexpr std::size_t place_after_name = 19;
    const std::string status = read_attribute("/proc/self/stat").value_or("");
    const std::vector<std::string> fields = split(status.substr(status.rfind(')') + 1), " ");
    timespec uptime{};
    if (fields.size() <= place_after_name || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0) return {};
    const auto ticks = std::strtoll(fields[place_after_name].c_str(), nullptr, 10) + 1;
    return system_clock::now() - seconds(uptime.tv_sec) - nanoseconds(uptime.tv_nsec) +
           milliseconds(ticks * 1000 / sysconf(_SC_CLK_TCK));
  }();
  return start;
}

}  // namespace clslice
