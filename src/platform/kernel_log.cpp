#include "platform/kernel_log.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/text.hpp"

namespace clslice {
namespace {

constexpr std::size_t longest_message = 512;

// The messages of one report come together, or twice a second while a ring is stuck. A reset takes seconds, and a job
// that has faulted may then run until a whole time limit has passed.
constexpr double seconds_between_parts = 2;
constexpr double seconds_of_aftermath = 15;

// A time-out handler that a fault calls runs at once. No real timer is this short.
constexpr double seconds_to_forced_timeout = 0.25;

Incident::Kind kind_of(const LogMessage& message) {
  return message.role == LogMessage::fault ? Incident::Kind::fault : Incident::Kind::timeout;
}

/// The first value of each field is kept, except for the stall, which grows.
void add_fields(Incident& incident, const LogMatch& match) {
  if (incident.detail.empty()) incident.detail = match.text("detail");
  if (incident.process.empty()) incident.process = match.text("process");
  if (const auto pid = match.number("pid"); pid && !incident.pid) incident.pid = static_cast<std::uint64_t>(*pid);
  if (const auto cycles = match.number("cycles")) incident.limit_cycles = static_cast<std::uint64_t>(*cycles);
  if (const auto ticks = match.number("ticks")) incident.limit = Duration(*ticks * match.number("ms").value_or(0));
  if (const auto seconds = match.number("seconds")) incident.limit = Duration(*seconds * 1000);
  if (const auto stall = match.number("stall")) incident.stall = Duration(*stall);
}

}  // namespace

LogDecoder::LogDecoder(std::function<void(const Incident&)> on_incident) : on_incident_(std::move(on_incident)) {
  for (const LogMessage& message : log_messages()) {
    by_first_byte_[static_cast<unsigned char>(message.pattern[0])].push_back(&message);
  }
}

void LogDecoder::feed(std::string_view bytes) {
  // A log that was being written when the machine froze has runs of zeros in it.
  std::remove_copy(bytes.begin(), bytes.end(), std::back_inserter(unread_), '\0');
  scan(longest_message);
}

void LogDecoder::finish() {
  scan(0);
  if (open_) on_incident_(open_->incident);
  open_.reset();
}

void LogDecoder::scan(std::size_t lookahead) {
  const std::string_view text = unread_;
  std::size_t at = 0;
  while (at + lookahead < text.size()) {
    const char byte = lower_letter(text[at]);
    const bool is_letter = byte >= 'a' && byte <= 'z';
    const bool may_start = !(is_letter && is_inside_word_) && !by_first_byte_[static_cast<unsigned char>(byte)].empty();
    if (const std::size_t length = may_start ? read_message(text.substr(at, longest_message)) : 0) {
      const std::string_view message = text.substr(at, length);
      line_ += static_cast<std::uint64_t>(std::count(message.begin(), message.end(), '\n'));
      is_inside_word_ = false;
      at += length;
      continue;
    }
    if (byte == '\n') ++line_;
    if (byte == '\n' || byte == '\r') {
      time_.clear();
      prefix_ = {};
    }
    is_inside_word_ = is_letter;
    ++at;
  }
  unread_.erase(0, at);
}

/// How much of `text` is a message. Zero if it starts with none.
std::size_t LogDecoder::read_message(std::string_view text) {
  const char second = text.size() > 1 ? lower_letter(text[1]) : '\0';
  for (const LogMessage* message : by_first_byte_[static_cast<unsigned char>(lower_letter(text[0]))]) {
    // Most patterns fail here, cheaply. A field that comes this early is always a number.
    if (message->pattern[1] == '{' ? second < '0' || second > '9' : message->pattern[1] != second) continue;
    const auto match = match_log(message->pattern, text);
    if (!match) continue;
    if (message->role == LogMessage::stamp) {
      set_time(*match, text.substr(0, match->length));
      prefix_ = last_prefix_ = {};
    } else if (message->role == LogMessage::prefix) {
      prefix_ = last_prefix_ = message->drivers;
    } else if (message->role != LogMessage::filler) {
      const std::string_view driver = author_of(*message);
      if (driver.empty()) continue;
      apply(*message, driver, *match);
    }
    return match->length;
  }
  return 0;
}

void LogDecoder::set_time(const LogMatch& match, std::string_view text) {
  time_.clear();
  for (const std::string& word : split(text, "[] \t\r\n\xC2\xA0")) time_ += (time_.empty() ? "" : " ") + word;
  if (const auto uptime = match.number("uptime")) {
    const auto decimals = static_cast<double>(match.text("fraction").size());
    seconds_ = *uptime + match.number("fraction").value_or(0) / std::pow(10, decimals);
    return;
  }
  const std::string_view clock = match.text("clock");
  const auto pair_at = [&](std::size_t at) { return 10 * (clock[at] - '0') + (clock[at + 1] - '0'); };
  day_ = match.number("day").value_or(day_);
  seconds_ = ((day_ * 24 + pair_at(0)) * 60 + pair_at(3)) * 60 + pair_at(6);
}

/// Empty if the message is not from one of its drivers.
std::string_view LogDecoder::author_of(const LogMessage& message) const {
  const auto is_among_drivers = [&](std::string_view driver) {
    return !driver.empty() && contains(message.drivers, driver);
  };
  if (is_among_drivers(prefix_)) return prefix_;
  if (message.has(LogMessage::generic)) return {};
  return is_among_drivers(last_prefix_) ? last_prefix_ : message.drivers.substr(0, message.drivers.find(' '));
}

void LogDecoder::apply(const LogMessage& message, std::string_view driver, const LogMatch& match) {
  const bool is_cause = message.role == LogMessage::timeout || message.role == LogMessage::fault;
  const bool is_consequence = !is_cause || message.has(LogMessage::echo) || is_forced_by_open(message, driver);
  if (!(is_consequence ? follows_open(driver, seconds_of_aftermath) : continues_open(message, driver))) {
    if (!is_cause) return;
    begin(message, driver);
  }
  if (!is_consequence) open_->parts_seen |= 1U << message.part;
  if (message.role == LogMessage::aftermath || message.has(LogMessage::resets)) open_->incident.was_reset = true;
  if (message.role == LogMessage::timeout) open_->awaits_forced_timeout = false;
  if (message.has(LogMessage::forcing)) open_->awaits_forced_timeout = open_->incident.kind == Incident::Kind::fault;
  if (seconds_) open_->last_seconds = seconds_;
  add_fields(open_->incident, match);
}

/// If the log has no times, a later message is assumed to follow closely.
bool LogDecoder::follows_open(std::string_view driver, double within_seconds) const {
  if (!open_ || open_->incident.driver != driver) return false;
  return !seconds_ || !open_->last_seconds || std::abs(*seconds_ - *open_->last_seconds) <= within_seconds;
}

bool LogDecoder::is_forced_by_open(const LogMessage& message, std::string_view driver) const {
  return message.role == LogMessage::timeout && follows_open(driver, seconds_to_forced_timeout) &&
         open_->awaits_forced_timeout;
}

bool LogDecoder::continues_open(const LogMessage& message, std::string_view driver) const {
  if (!follows_open(driver, seconds_between_parts)) return false;
  if (open_->incident.kind != kind_of(message) || open_->incident.was_reset) return false;
  const bool is_burst = message.has(LogMessage::burst) && open_->first == &message;
  return is_burst || (open_->parts_seen & (1U << message.part)) == 0;
}

void LogDecoder::begin(const LogMessage& message, std::string_view driver) {
  Incident incident;
  incident.driver = driver;
  incident.kind = kind_of(message);
  incident.cause = message.cause;
  incident.is_of_request = message.has(LogMessage::request);
  incident.line = line_;
  incident.time = time_;
  incident.follows_fault = incident.kind == Incident::Kind::timeout && seconds_ &&
                           follows_open(driver, seconds_of_aftermath) && open_->incident.kind == Incident::Kind::fault;
  if (open_) on_incident_(open_->incident);
  open_ = {std::move(incident), &message, 0, seconds_};
}

}  // namespace clslice
