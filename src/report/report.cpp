#include "report/report.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "policy/overrun.hpp"
#include "report/shared_file.hpp"

namespace clslice {
namespace {

using ReportJson = nlohmann::ordered_json;

constexpr const char* report_format = "clslice-report";
constexpr std::size_t most_report_bytes = 64 << 20;
constexpr int most_report_depth = 16;

ReportJson times_as_json(const SliceTimes& times) {
  if (times.count == 0) return nullptr;
  ReportJson histogram = ReportJson::array();
  for (std::size_t bucket = 0; bucket < times.buckets.size(); ++bucket) {
    if (times.buckets[bucket] != 0)
      histogram.push_back({SliceTimes::end_of_bucket(bucket).count(), times.buckets[bucket]});
  }
  return {{"min", times.shortest.count()},
          {"mean", times.mean().count()},
          {"p50", times.quantile(0.5).count()},
          {"p99", times.quantile(0.99).count()},
          {"max", times.longest.count()},
          {"total", times.total.count()},
          {"histogram", histogram}};
}

/// The library would convert any number, even one that is out of range.
std::uint64_t count_from_json(const ReportJson& json) {
  if (!json.is_number_unsigned()) throw bad_input("not a count");
  return json.get<std::uint64_t>();
}

SliceTimes times_from_json(const ReportJson& json) {
  constexpr double inside_bucket = 0.96;
  SliceTimes times;
  if (json.is_null()) return times;
  times.shortest = Duration(json.at("min").get<double>());
  times.longest = Duration(json.at("max").get<double>());
  times.total = Duration(json.at("total").get<double>());
  for (const ReportJson& bucket : json.at("histogram")) {
    const std::uint64_t count = count_from_json(bucket.at(1));
    times.buckets[SliceTimes::bucket_of(Duration(bucket.at(0).get<double>()) * inside_bucket)] += count;
    times.count += count;
  }
  return times;
}

constexpr std::array<std::pair<const char*, Duration Occupancy::*>, 7> occupancy_times{
    {{"budget_ms", &Occupancy::budget},
     {"device_ms", &Occupancy::device_time},
     {"longest_launch_ms", &Occupancy::longest_launch},
     {"longest_slice_ms", &Occupancy::longest_slice},
     {"slices_over_budget_ms", &Occupancy::slices_over_budget},
     {"slices_over_frame_ms", &Occupancy::slices_over_frame},
     {"launches_over_frame_ms", &Occupancy::launches_over_frame}}};

ReportJson text_or_null(const std::string& text) { return text.empty() ? ReportJson() : ReportJson(text); }

void put_occupancy_times(ReportJson& json, const Occupancy& occupancy) {
  for (const auto& [key, time] : occupancy_times) json[key] = (occupancy.*time).count();
}

ReportJson occupancy_as_json(const Occupancy& occupancy) {
  ReportJson json;
  put_occupancy_times(json, occupancy);
  json["cause"] = text_or_null(occupancy.cause.text());
  json["remedy"] = text_or_null(occupancy.remedy.text());
  return json;
}

Occupancy occupancy_from_json(const ReportJson& json) {
  Occupancy occupancy;
  for (const auto& [key, time] : occupancy_times) occupancy.*time = Duration(json.at(key).get<double>());
  if (const auto& cause = json.at("cause"); !cause.is_null()) occupancy.cause.assign(cause.get<std::string>());
  if (const auto& remedy = json.at("remedy"); !remedy.is_null()) occupancy.remedy.assign(remedy.get<std::string>());
  return occupancy;
}

ReportJson assessment_as_json(const Assessment& assessment) {
  ReportJson json{{"finding", name_of(assessment.finding())},
                  {"text", assessment.headline()},
                  {"observed", assessment.is_observed},
                  {"complete", assessment.is_complete},
                  {"frame_ms", display_frame.count()}};
  put_occupancy_times(json, assessment.all);
  json["build_ms"] = assessment.build_time.count();
  json["worst_kernel"] = nullptr;
  if (assessment.finding() == Assessment::Finding::nothing_recorded) return json;
  const Assessment::Culprit& worst = assessment.worst;
  json["worst_kernel"] = {{"name", worst.name},
                          {"program", worst.program},
                          {"device", worst.device},
                          {"longest_slice_ms", worst.occupancy.longest_slice.count()},
                          {"cause", text_or_null(assessment.cause())},
                          {"remedy", text_or_null(assessment.remedy())}};
  return json;
}

const char* route_in_table(Route route) {
  if (route == Route::offsets) return "offsets, with no twin";
  if (route == Route::suspended) return "a twin that suspends its loops";
  return route == Route::rewritten ? "a rewritten twin" : "a twin behind the prelude";
}

}  // namespace

void Report::add(const StatusCopy& status) {
  ++processes_;
  for (const DeviceDetails& details : status.process.details) build_time_ += details.build_time;
  for (const KernelTotals& kernel : status.kernels) {
    const bool is_observed = status.process.details[static_cast<std::size_t>(kernel.device)].is_observed != 0;
    (is_observed ? has_observed_ : has_sliced_) = true;
    if (status.process.version != status_version) is_complete_ = false;
    const DeviceStatus& device = status.process.devices[static_cast<std::size_t>(kernel.device)];
    add({status.process.program.text(), device.name.text(), kernel.name.text()}, kernel);
  }
}

void Report::add(const Key& key, const KernelTotals& totals) {
  const bool has_room = kernels_.size() < most_kernels || kernels_.count(key) != 0;
  kernels_[has_room ? key : Key{"", "", other_kernels_name}].add(totals);
}

std::vector<const Report::Row*> Report::rows_by_time() const {
  std::vector<const Row*> rows;
  for (const Row& row : kernels_) rows.push_back(&row);
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row* a, const Row* b) { return a->second.slices.total > b->second.slices.total; });
  return rows;
}

std::set<std::string> Report::kernel_names() const {
  std::set<std::string> names;
  for (const Row& row : kernels_) names.insert(row.first.kernel);
  return names;
}

Assessment Report::assessment() const {
  Assessment assessment;
  assessment.build_time = build_time_;
  assessment.is_observed = has_observed_ && !has_sliced_;
  assessment.is_complete = is_complete_;
  for (const auto& [key, totals] : kernels_) assessment.add({key.kernel, key.program, key.device, totals.occupancy});
  return assessment;
}

std::string Report::json() const {
  ReportJson kernels = ReportJson::array();
  for (const Row* row : rows_by_time()) {
    const auto& [key, totals] = *row;
    kernels.push_back({{"name", key.kernel},
                       {"program", key.program},
                       {"device", key.device},
                       {"launches", totals.launches()},
                       {"sliced_launches", totals.sliced_launches},
                       {"whole_launches", totals.whole_launches},
                       {"direct_launches", totals.direct_launches},
                       {"whole_reason", text_or_null(totals.whole_reason.text())},
                       {"route", totals.route() == Route::whole ? ReportJson() : ReportJson(name_of(totals.route()))},
                       {"slices", totals.slices.count},
                       {"failed_slices", totals.failed_slices},
                       {"group_latency_ms", totals.group_latency.count()},
                       {"wave_groups", totals.wave_groups},
                       {"slice_ms", times_as_json(totals.slices)},
                       {"occupancy", occupancy_as_json(totals.occupancy)}});
  }
  const ReportJson report{{"format", report_format},
                          {"version", version},
                          {"processes", processes_},
                          {"verdict", assessment_as_json(assessment())},
                          {"kernels", kernels}};
  return report.dump(2, ' ', false, ReportJson::error_handler_t::replace) + '\n';
}

void Report::add_json(const std::string& text) {
  const ReportJson report = ReportJson::parse(text, [](int depth, ReportJson::parse_event_t, ReportJson&) {
    if (depth > most_report_depth) throw bad_input("nested too deeply");
    return true;
  });
  if (report.at("format") != report_format || report.at("version") != version) throw bad_input("another format");
  processes_ += count_from_json(report.at("processes"));
  // Release 0.1.0 writes no verdict and no occupancy, and drops those of a file that it adds to.
  const bool has_verdict = report.contains("verdict");
  if (has_verdict) {
    const ReportJson& verdict = report.at("verdict");
    build_time_ += Duration(verdict.at("build_ms").get<double>());
    if (!is_possible_time(build_time_)) throw bad_input("an impossible time");
    is_complete_ &= verdict.at("complete").get<bool>();
  }
  for (const ReportJson& kernel : report.at("kernels")) {
    KernelTotals totals;
    if (has_verdict) totals.occupancy = occupancy_from_json(kernel.at("occupancy"));
    (has_verdict && report.at("verdict").at("observed").get<bool>() ? has_observed_ : has_sliced_) = true;
    is_complete_ &= has_verdict;
    totals.sliced_launches = count_from_json(kernel.at("sliced_launches"));
    totals.whole_launches = count_from_json(kernel.at("whole_launches"));
    totals.direct_launches = count_from_json(kernel.at("direct_launches"));
    totals.failed_slices = count_from_json(kernel.at("failed_slices"));
    totals.wave_groups = count_from_json(kernel.at("wave_groups"));
    totals.group_latency = Duration(kernel.at("group_latency_ms").get<double>());
    totals.slices = times_from_json(kernel.at("slice_ms"));
    if (!totals.has_possible_times()) throw bad_input("an impossible time");
    if (const auto& reason = kernel.at("whole_reason"); !reason.is_null()) {
      totals.whole_reason.assign(reason.get<std::string>());
    }
    for (std::size_t route = 0; route < route_names.size(); ++route) {
      if (kernel.value("route", ReportJson()) == route_names[route]) totals.route_number = route;
    }
    add({kernel.at("program"), kernel.at("device"), kernel.at("name")}, totals);
  }
}

void Report::merge_into(const std::string& file) const {
  SharedFile shared(file);
  Report sum;
  try {
    const std::uint64_t size = shared.size();
    if (size > most_report_bytes) throw bad_input("too large");
    if (size != 0) sum.add_json(shared.read(0, static_cast<std::size_t>(size)));
  } catch (const std::exception&) {
    throw bad_input("'{}' is not a clslice report of version {}, so it is left as it is; name another file", file,
                    version);
  }
  sum.processes_ += processes_;
  sum.build_time_ += build_time_;
  sum.has_observed_ |= has_observed_;
  sum.has_sliced_ |= has_sliced_;
  sum.is_complete_ &= is_complete_;
  for (const auto& [key, totals] : kernels_) sum.add(key, totals);
  shared.write(0, sum.json());
}

std::string Report::summary() const { return assessment().text() + table(); }

std::string Report::table() const {
  std::size_t width = std::string_view("kernel").size();
  std::set<std::pair<std::string, std::string>> sources;
  for (const auto& [key, totals] : kernels_) {
    width = std::max(width, key.kernel.size());
    sources.emplace(key.program, key.device);
  }
  const auto line = [&](const auto&... cells) {
    return fmt::format("  {1:{0}} {2:>9} {3:>7} {4:>8} {5:>9} {6:>9} {7:>9} {8:>9} {9:>9}\n", width, cells...);
  };

  std::string text;
  const std::vector<const Row*> rows = rows_by_time();
  for (const auto& [program, device] : sources) {
    text += fmt::format("clslice: {} on {}\n", program, device);
    text += line("kernel", "launches", "sliced", "slices", "median", "p99", "longest", "total", "group");
    for (const Row* row : rows) {
      const auto& [key, totals] = *row;
      if (key.program != program || key.device != device) continue;
      const SliceTimes& times = totals.slices;
      const auto cell = [](Duration time) { return time > Duration{} ? to_text(time) : "-"; };
      text += line(key.kernel, totals.launches(), totals.sliced_launches, times.count, cell(times.quantile(0.5)),
                   cell(times.quantile(0.99)), cell(times.longest), cell(times.total), cell(totals.group_latency));
      if (totals.route() != Route::whole) text += fmt::format("    sliced by: {}\n", route_in_table(totals.route()));
      if (const std::string reason = totals.whole_reason.text(); !reason.empty())
        text += "    ran whole: " + reason + '\n';
      if (totals.failed_slices != 0) text += fmt::format("    failed slices: {}\n", totals.failed_slices);
    }
  }
  return text;
}

}  // namespace clslice
