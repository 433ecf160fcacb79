#include <nlohmann/json.hpp>

#include "bench/report.hpp"

namespace clslice::bench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Statistics& slices) {
  return {{"count", slices.slices},
          {"mean_ms", slices.mean_slice().count()},
          {"longest_ms", slices.longest_slice.count()},
          {"group_latency_ms", slices.group_latency.count()},
          {"wave_groups", slices.wave_groups},
          {"wave_exceeds_budget", slices.wave_exceeds_budget},
          {"whole_reason", slices.whole_reason}};
}

Json json_of(const Runs& runs) {
  return {{"seconds", runs.median_seconds()},
          {"seconds_by_repeat", runs.seconds},
          {"probe_p50_ms", runs.probe.percentile(50).count()},
          {"probe_p99_ms", runs.probe.percentile(99).count()},
          {"probe_max_ms", runs.probe.longest().count()},
          {"frames", runs.probe.frames()},
          {"missed_frames", runs.probe.missed()},
          {"host_cpu_percent", runs.host_cpu_percent()},
          {"clslice_cpu_percent", runs.clslice_cpu_percent()}};
}

Json json_of(const Comparison& comparison) {
  Json json{{"budget_ms", comparison.budget.count()}, {"warnings", comparison.warnings}};
  if (comparison.whole) json["whole"] = json_of(*comparison.whole);
  if (comparison.sliced) {
    json["sliced"] = json_of(*comparison.sliced);
    json["sliced"]["route"] = name_of(comparison.route);
    json["sliced"]["slices"] = json_of(comparison.sliced->slices);
  }
  if (comparison.whole && comparison.sliced) {
    const Spread added = comparison.added_percent();
    json["added_percent"] = {{"median", added.median}, {"least", added.least}, {"most", added.most}};
    json["bit_identical"] = comparison.identical;
  }
  return json;
}

// A driver's strings need not be UTF-8.
std::string printed(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string as_json(const MatmultReport& report) {
  const Comparison& comparison = report.comparison;
  Json json{
      {"device", report.device},
      {"kernel", report.kernel},
      {"precision", name_of(report.precision)},
      {"size", report.size},
      {"iterations", report.iterations},
      {"probe", report.probe},
      {"verified", report.verified()},
      {"clblast", {{"gflops", report.verification.clblast_gflops}, {"block", report.verification.clblast_block}}}};
  if (report.verification.is_by_host()) json["clblast"] = nullptr;
  json.update(json_of(comparison));
  if (comparison.whole) json["whole"]["gflops"] = report.gflops(*comparison.whole);
  if (comparison.sliced) json["sliced"]["gflops"] = report.gflops(*comparison.sliced);
  return printed(json);
}

std::string as_json(const std::string& device, const std::string& probe, const std::vector<CaseReport>& reports) {
  Json json{{"device", device}, {"probe", probe}};
  for (const CaseReport& report : reports) {
    Json& entry = json["cases"][report.name] = json_of(report.comparison);
    entry["size"] = report.size;
    for (const Figure& figure : report.figures) {
      entry["figures"][figure.key] = figure.value;
      if (!figure.target) continue;
      entry["targets"][figure.key] = {{"value", figure.value}, {"target", *figure.target}, {"met", figure.met()}};
    }
  }
  return printed(json);
}

}  // namespace clslice::bench
