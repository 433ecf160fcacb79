// Finds the GPU incidents in a kernel log.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clslice/duration.hpp"
#include "platform/log_messages.hpp"
#include "platform/log_pattern.hpp"

namespace clslice {

/// One time-out or fault, with all the messages that it caused.
struct Incident {
  enum class Kind { timeout, fault };

  std::string driver;
  Kind kind = Kind::timeout;
  std::string cause;
  std::uint64_t line = 0;
  bool was_reset = false;
  bool follows_fault = false;  ///< A time-out just after a fault, which is then its likely cause.
  bool is_of_request = false;  ///< A time-out of a request, such as to yield. The limit on jobs is not what ran out.

  // The rest is empty unless the log gives it.
  std::string time;    ///< As it was written.
  std::string detail;  ///< The ring, or the driver's name for the fault.
  std::string process;
  std::optional<std::uint64_t> pid;
  std::optional<Duration> limit;
  std::optional<std::uint64_t> limit_cycles;
  std::optional<Duration> stall;  ///< How long the GPU had been stuck, which is more than the limit.
};

/// Takes a log in pieces of any size, and in constant memory. It looks for messages at every word and not line by
/// line, so it does not matter what precedes them, or whether line ends were lost.
class LogDecoder {
 public:
  /// An incident is reported when the next begins, or at the end.
  explicit LogDecoder(std::function<void(const Incident&)> on_incident);

  void feed(std::string_view bytes);
  void finish();

 private:
  struct OpenIncident {
    Incident incident;
    const LogMessage* first;
    unsigned parts_seen;
    std::optional<double> last_seconds;
    bool awaits_forced_timeout = false;
  };

  void scan(std::size_t lookahead);
  std::size_t read_message(std::string_view text);
  void set_time(const LogMatch& match, std::string_view text);
  std::string_view author_of(const LogMessage& message) const;
  void apply(const LogMessage& message, std::string_view driver, const LogMatch& match);
  bool follows_open(std::string_view driver, double within_seconds) const;
  bool is_forced_by_open(const LogMessage& message, std::string_view driver) const;
  bool continues_open(const LogMessage& message, std::string_view driver) const;
  void begin(const LogMessage& message, std::string_view driver);

  std::function<void(const Incident&)> on_incident_;
  std::array<std::vector<const LogMessage*>, 256> by_first_byte_;
  std::string unread_;
  bool is_inside_word_ = false;
  std::uint64_t line_ = 1;

  // Of the line being read.
  std::string time_;
  std::string_view prefix_;

  // From earlier lines, for one that lacks its own.
  std::optional<double> seconds_;
  double day_ = 0;
  std::string_view last_prefix_;

  std::optional<OpenIncident> open_;
};

}  // namespace clslice
