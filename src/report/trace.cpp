#include "report/trace.hpp"

#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"

namespace clslice {
namespace {

constexpr std::string_view trace_start = R"({"metadata":{"format":"clslice-trace","version":1},"traceEvents":[)";
constexpr std::string_view trace_end = "\n]}\n";

constexpr std::uint64_t most_trace_bytes = 256 << 20;
constexpr std::size_t most_pending_bytes = 64 << 10;
constexpr Duration most_pending_time{100};

/// Whole nanoseconds, so that the end of one slice is exactly the start of the next. The format counts microseconds.
double trace_time(Duration time) {
  return static_cast<double>(std::chrono::round<std::chrono::nanoseconds>(time).count()) / 1000;
}

std::string event_text(const nlohmann::ordered_json& event) {
  return ",\n" + event.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

std::string name_event(const char* kind, int pid, std::size_t track, const std::string& name) {
  return event_text({{"ph", "M"}, {"name", kind}, {"pid", pid}, {"tid", track}, {"args", {{"name", name}}}});
}

}  // namespace

void start_trace(SharedFile& file) { file.write(0, std::string(trace_start).append(trace_end)); }

TraceObserver::TraceObserver(std::string file, std::function<void(const std::string&)> warn)
    : file_(std::move(file)),
      warn_(std::move(warn)),
      pid_(getpid()),
      pending_(name_event("process_name", pid_, 0, program_invocation_short_name)) {}

TraceObserver::Track& TraceObserver::track_of(const DeviceInfo& device) {
  // Perfetto takes a track's number for a thread id, which no two processes may share.
  constexpr std::size_t tracks_per_process = 256;
  const auto [entry, is_new] = tracks_.try_emplace(device.id, Track{pid_ * tracks_per_process + tracks_.size()});
  if (is_new) pending_ += name_event("thread_name", pid_, entry->second.number, device.name);
  return entry->second;
}

void TraceObserver::completed(const DeviceInfo& device, const Submission& submission, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  if (has_failed_) return;
  const bool is_batch = submission.kind == Submission::Kind::batch;
  const bool is_transfer = submission.kind == Submission::Kind::transfer;
  nlohmann::ordered_json details{{"launches", submission.commands}};
  if (!is_batch) {
    details = {{"first_group", submission.first_group},
               {"groups", submission.slice.groups},
               {"total_groups", submission.total_groups}};
  }
  if (is_transfer) details["bytes"] = submission.bytes;
  if (outcome.status < CL_COMPLETE) details["error"] = outcome.status;

  // A track cannot show spans that overlap, as they may by a little where the device's clock meets the host's.
  Track& track = track_of(device);
  const Time start = std::max<Time>(outcome.end - outcome.time, track.last_end + std::chrono::nanoseconds(2));
  track.last_end = std::max(outcome.end, start);
  pending_ += event_text({{"ph", "X"},
                          {"cat", is_batch      ? "batch"
                                  : is_transfer ? "transfer"
                                                : "slice"},
                          {"name", is_batch ? "short launches" : std::string(submission.name)},
                          {"pid", pid_},
                          {"tid", track.number},
                          {"ts", trace_time(start.time_since_epoch())},
                          {"dur", trace_time(track.last_end - start)},
                          {"args", details}});
  write_if_due(outcome.end);
}

void TraceObserver::sent_directly(const DeviceInfo& device, const std::string& name, Duration expected) {
  const Time now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  if (has_failed_) return;
  const std::size_t track = track_of(device).number;
  pending_ += event_text({{"ph", "i"},
                          {"cat", "direct"},
                          {"name", name},
                          {"pid", pid_},
                          {"tid", track},
                          {"ts", trace_time(now.time_since_epoch())},
                          {"args", {{"expected_ms", expected.count()}}}});
  write_if_due(now);
}

void TraceObserver::flush() {
  const std::lock_guard lock(mutex_);
  write_pending();
}

void TraceObserver::write_if_due(Time now) {
  if (pending_.size() < most_pending_bytes && now < last_write_ + most_pending_time) return;
  last_write_ = now;
  write_pending();
}

void TraceObserver::write_pending() {
  if (pending_.empty()) return;
  std::string events = std::exchange(pending_, {});
  try {
    SharedFile file(file_);
    if (file.size() == 0) start_trace(file);
    const std::uint64_t size = file.size();
    if (size < trace_start.size() + trace_end.size() || file.read(0, trace_start.size()) != trace_start ||
        file.read(size - trace_end.size(), trace_end.size()) != trace_end) {
      throw bad_input("'{}' is not a clslice trace, so it is left as it is; name another file", file_);
    }
    if (size + events.size() > most_trace_bytes)
      throw failure(0, "'{}' has reached {} MiB", file_, most_trace_bytes >> 20U);
    const std::uint64_t end_of_events = size - trace_end.size();
    if (end_of_events == trace_start.size()) events.erase(0, 1);
    file.write(end_of_events, events.append(trace_end));
  } catch (const std::exception& error) {
    has_failed_ = true;
    warn_(std::string("tracing ends: ") + error.what());
  }
}

}  // namespace clslice
