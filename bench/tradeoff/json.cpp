#include "bench/tradeoff/report.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/tradeoff/sweep.hpp"
#include "core/errors.hpp"

namespace clslice::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int tradeoff_format = 1;
constexpr std::size_t largest_file = std::size_t{4} << 20U;
constexpr int deepest_nesting = 16;

constexpr std::array<std::pair<const char*, double Sample::*>, 5> sample_figures{{
    {"seconds", &Sample::seconds},
    {"probe_p99_ms", &Sample::p99_ms},
    {"probe_max_ms", &Sample::longest_wait_ms},
    {"longest_slice_ms", &Sample::longest_slice_ms},
    {"wave_ms", &Sample::wave_ms},
}};

Json json_of(const Setting& setting) {
  return {{"method", name_of(setting.method).key}, {"time_ms", setting.time.count()}, {"window", setting.window}};
}

Json json_of(const Sweep& sweep, const Point& point) {
  Json json = json_of(point.setting);
  json["correct"] = point.is_correct();
  json["added_percent"] = sweep.added_percent(point.seconds().median);
  json["probe_p99_ms"] = point.p99_ms().median;
  json["probe_max_ms"] = point.longest_wait_ms();
  if (point.setting.method == Method::clslice) {
    json["beaten_by"] = Json::array();
    for (const Point* winner : points_that_beat(sweep, point)) json["beaten_by"].push_back(json_of(winner->setting));
  }
  for (const Sample& sample : point.samples) {
    Json run{{"correct", sample.is_correct}};
    for (const auto& [key, figure] : sample_figures) run[key] = sample.*figure;
    json["runs"].push_back(run);
  }
  return json;
}

// A control character would drive a terminal, and is not allowed in SVG.
std::string text_at(const Json& json, const char* key) {
  std::string text = json.at(key);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, '?');
  return text;
}

double number_at(const Json& json, const char* key) {
  const double value = json.at(key);
  if (value < 0 || value > 1e9) throw bad_input("{} is {}, and must be from 0 to 1e9", key, value);
  return value;
}

Point point_from(const Json& json) {
  const std::string key = text_at(json, "method");
  const auto* name =
      std::find_if(method_names.begin(), method_names.end(), [&](const MethodName& known) { return known.key == key; });
  if (name == method_names.end()) throw bad_input("there is no method '{}'", key);
  Point point{{name->method, Duration(number_at(json, "time_ms")), static_cast<unsigned>(number_at(json, "window"))},
              {}};
  for (const Json& run : json.at("runs")) {
    Sample& sample = point.samples.emplace_back();
    sample.is_correct = run.at("correct");
    for (const auto& [figure_key, figure] : sample_figures) sample.*figure = number_at(run, figure_key);
    if (sample.seconds == 0) throw bad_input("a run of '{}' took no time", key);
  }
  if (point.samples.empty()) throw bad_input("a point of '{}' has no runs", key);
  return point;
}

Tradeoff tradeoff_from(const Json& json) {
  if (json.at("format") != tradeoff_format)
    throw bad_input("its format is not {}, which this version reads", tradeoff_format);
  Tradeoff tradeoff{text_at(json, "device"), text_at(json, "probe"), json.at("simulated")};
  for (const Json& entry : json.at("workloads")) {
    Sweep sweep{text_at(entry, "name"), text_at(entry, "description"), entry.at("uneven")};
    for (const Json& point : entry.at("points")) sweep.points.push_back(point_from(point));
    if (sweep.points.empty() || sweep.points.front().setting.method != Method::whole) {
      throw bad_input("the first point of '{}' is not the whole launch", sweep.name);
    }
    tradeoff.sweeps.push_back(std::move(sweep));
  }
  return tradeoff;
}

Json read_json(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(largest_file + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file && !file.eof()) throw bad_input("{}", std::strerror(errno));
  if (!file.eof()) throw bad_input("it is larger than {} MiB", largest_file >> 20U);
  text.resize(static_cast<std::size_t>(file.gcount()));
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > deepest_nesting) throw bad_input("it is nested more than {} deep", deepest_nesting);
    return true;
  });
}

}  // namespace

std::string as_json(const Tradeoff& tradeoff) {
  Json json{{"format", tradeoff_format},
            {"device", tradeoff.device},
            {"simulated", tradeoff.is_simulated},
            {"probe", tradeoff.probe},
            {"workloads", Json::array()}};
  for (const Sweep& sweep : tradeoff.sweeps) {
    Json entry{{"name", sweep.name}, {"description", sweep.description}, {"uneven", sweep.is_uneven}};
    for (const Point& point : sweep.points) entry["points"].push_back(json_of(sweep, point));
    json["workloads"].push_back(entry);
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Tradeoff load_tradeoff(const std::string& path) {
  try {
    return tradeoff_from(read_json(path));
  } catch (const std::exception& error) {
    throw bad_input("cannot read results from {}: {}", path, error.what());
  }
}

}  // namespace clslice::bench
