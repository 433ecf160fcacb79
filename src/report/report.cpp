#include "report/report.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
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

const char* route_in_table(Route route) {
  if (route == Route::offsets) return "offsets, with no twin";
  if (route == Route::suspended) return "a twin that suspends its loops";
  return route == Route::rewritten ? "a rewritten twin" : "a twin behind the prelude";
}

}  // namespace

void Report::add(const StatusCopy& status) {
  ++processes_;
  for (const KernelTotals& kernel : status.kernels) {
    const DeviceStatus& device = status.process.devices[static_cast<std::size_t>(kernel.device)];
    add({status.process.program.text(), device.name.text(), kernel.name.text()}, kernel);
  }
}

void Report::add(const Key& key, const KernelTotals& totals) {
  const bool has_room = kernels_.size() < most_kernels || kernels_.count(key) != 0;
  kernels_[has_room ? key : Key{"", "", "(other kernels)"}].add(totals);
}

std::vector<const Report::Row*> Report::rows_by_time() const {
  std::vector<const Row*> rows;
  for (const Row& row : kernels_) rows.push_back(&row);
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row* a, const Row* b) { return a->second.slices.total > b->second.slices.total; });
  return rows;
}

std::string Report::json() const {
  ReportJson kernels = ReportJson::array();
  for (const Row* row : rows_by_time()) {
    const auto& [key, totals] = *row;
    const std::string reason = totals.whole_reason.text();
    kernels.push_back({{"name", key.kernel},
                       {"program", key.program},
                       {"device", key.device},
                       {"launches", totals.launches()},
                       {"sliced_launches", totals.sliced_launches},
                       {"whole_launches", totals.whole_launches},
                       {"direct_launches", totals.direct_launches},
                       {"whole_reason", reason.empty() ? ReportJson() : ReportJson(reason)},
                       {"route", totals.route() == Route::whole ? ReportJson() : ReportJson(name_of(totals.route()))},
                       {"slices", totals.slices.count},
                       {"failed_slices", totals.failed_slices},
                       {"group_latency_ms", totals.group_latency.count()},
                       {"wave_groups", totals.wave_groups},
                       {"slice_ms", times_as_json(totals.slices)}});
  }
  const ReportJson report{
      {"format", report_format}, {"version", version}, {"processes", processes_}, {"kernels", kernels}};
  return report.dump(2, ' ', false, ReportJson::error_handler_t::replace) + '\n';
}

void Report::add_json(const std::string& text) {
  const ReportJson report = ReportJson::parse(text, [](int depth, ReportJson::parse_event_t, ReportJson&) {
    if (depth > most_report_depth) throw bad_input("nested too deeply");
    return true;
  });
  if (report.at("format") != report_format || report.at("version") != version) throw bad_input("another format");
  processes_ += count_from_json(report.at("processes"));
  for (const ReportJson& kernel : report.at("kernels")) {
    KernelTotals totals;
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
  for (const auto& [key, totals] : kernels_) sum.add(key, totals);
  shared.write(0, sum.json());
}

std::string Report::table() const {
  if (kernels_.empty()) return "clslice: no kernel was launched\n";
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
