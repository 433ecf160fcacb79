// What GPU drivers write to the kernel log, and what each message means.
#pragma once

#include <string_view>
#include <vector>

namespace clslice {

struct LogMessage {
  enum Role {
    stamp,   ///< The time of the line that starts here.
    prefix,  ///< Names the driver that wrote this line, or that none has been named yet.
    filler,  ///< Means nothing, but a message may start right after it.
    timeout,
    fault,
    detail,     ///< Adds its fields to the incident.
    aftermath,  ///< The reset, or other work that it took down.
  };

  enum Trait : unsigned {
    generic = 1,  ///< Others write the same words, so it counts only after the driver's prefix.
    burst = 2,    ///< One incident repeats it.
    echo = 4,  ///< It may be the result of any incident, and counts as an incident itself only if there was no other.
    forcing = 8,   ///< A fault that the driver may clear by calling its time-out handler, whose message then follows.
    resets = 16,   ///< The driver always resets the GPU after it, and does not say so.
    request = 32,  ///< What timed out was a request to the GPU, and not a job.
  };

  Role role;
  std::string_view drivers;  ///< Those that write it, between spaces.
  std::string_view pattern;  ///< As log_pattern.hpp describes.
  const char* cause = "";
  unsigned traits = 0;

  /// A driver may report one incident in several parts, in any order. A part that is repeated begins the next incident.
  unsigned part = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// Where two match at one place, the first counts.
const std::vector<LogMessage>& log_messages();

}  // namespace clslice
