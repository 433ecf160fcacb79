// Each parser, with what must hold of all that it accepts. Mostly: it can be written out, and reads back the same.

#include "parsers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "arbiter/participant.hpp"
#include "arbiter/status_file.hpp"
#include "clslice/error.hpp"
#include "core/fields.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "facts/protocol.hpp"
#include "facts/verdict.hpp"
#include "platform/device_choice.hpp"
#include "platform/files.hpp"
#include "platform/kernel_log.hpp"
#include "platform/profile_catalog.hpp"
#include "platform/system_limits.hpp"
#include "program/parameters.hpp"
#include "program/recipe.hpp"
#include "report/report.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::fuzz {
namespace {

const testing::TemporaryFolder& scratch() {
  static const testing::TemporaryFolder folder;
  return folder;
}

std::string contents_of(const std::filesystem::path& file) { return read_start(file, 1 << 20).value(); }

bool duration(const std::string& text) {
  const Duration time = parse_duration(text);
  require(std::isfinite(time.count()), "a duration is finite");
  const Duration again = read_back([&] { return parse_duration(to_text(time)); });
  require(abs(again - time) <= abs(time) / 100 + Duration(1e-300), "a duration reads back to three digits");
  return true;
}

bool option(const std::string& text) {
  const std::size_t equals = std::min(text.find('='), text.size());
  const std::string value = text.substr(std::min(equals + 1, text.size()));
  Options options;
  options.set(text.substr(0, equals), value);
  read_back([&] { return check_ranges(options), options.set(text.substr(0, equals), " " + value + "\r\n"); });
  return true;
}

std::vector<std::string> option_samples() {
  std::vector<std::string> samples;
  for (const OptionSpec& spec : option_table()) {
    for (const char* value : {"2.5 ms", "80%", "0.5", "64", "on", "edf", "a, b"}) {
      try {
        Options().set(spec.name, value);
        samples.push_back(fmt::format("{}={}", spec.name, value));
      } catch (const Error&) {
        // It is a value for other options.
      }
    }
  }
  return samples;
}

bool fields(const std::string& bytes) {
  const std::vector<std::string> parts = split_fields(bytes);
  require(split_fields(join_fields(parts)) == parts, "fields read back");
  require(split_fields(join_fields({bytes, ""})) == std::vector<std::string>{bytes, ""}, "any bytes can be a field");
  return !parts.empty();
}

bool recipe_bytes(const std::string& bytes) {
  const std::optional<Recipe> recipe = Recipe::deserialize(bytes);
  if (!recipe) return false;
  require(recipe->link_options ? !recipe->units.empty() : recipe->units.size() == 1, "a build has one unit");
  const std::optional<Recipe> again = Recipe::deserialize(recipe->serialize());
  require(again && again->serialize() == recipe->serialize(), "a recipe reads back");
  return true;
}

bool question_bytes(const std::string& bytes) {
  const std::string written = encode(decode_question(bytes));
  require(read_back([&] { return encode(decode_question(written)); }) == written, "a question reads back");
  return true;
}

/// Whatever the compiler says, using it does no harm.
bool answer_bytes(const std::string& bytes) {
  const Answer answer = decode_answer(bytes);
  const std::string written = encode(answer);
  require(read_back([&] { return encode(decode_answer(written)); }) == written, "an answer reads back");
  for (const auto& [name, kernel] : answer.facts.kernels) {
    require(!verdict_on(answer.facts, name).reason.empty(), "a verdict has a reason");
    if (!kernel.item_work) continue;
    kernel.item_work->evaluate({}, [](std::size_t) { return "four"; });
    kernel.item_work->text(kernel.argument_names);
  }
  return true;
}

Answer sample_answer() {
  Answer answer{{{"cl_khr_fp64", false}}, {{"/a.h", 12}, {"/b.h", std::nullopt}}, {}};
  KernelFacts& kernel = answer.facts.kernels["k"];
  kernel.argument_names = {"n"};
  kernel.range_queries = {{"get_group_id", "a.h", 3}};
  using Kind = Formula::Step::Kind;
  kernel.item_work = {{{Kind::signed_argument, 0, 4}, {Kind::constant, 0, 0, 7}, {Kind::divide_up, 0, 1}}};
  kernel.suspension = {"kernel void k();", Finding{"a goto", "", 2}, 12, {1, 3}};
  kernel.loops.emplace_back().trips = kernel.item_work;
  return answer;
}

bool kernel_source(const std::string& text) {
  const auto verdicts = [&](const std::string& source) {
    const Recipe recipe{{{source, text, {}}}, std::nullopt};
    return std::tuple(recipe.may_change(), recipe.may_wait_across_groups(), recipe.allows_non_uniform_groups());
  };
  require(verdicts(text) == verdicts("\\\n" + text), "a spliced line changes nothing");
  require(std::get<0>(verdicts(text + "\n\n#include \"a.h\"\n")), "nothing hides an include");
  return true;
}

/// A driver may call a parameter's type anything. The same bytes then serve as the argument.
bool parameter_type(const std::string& text) {
  const Parameter parameter(text);
  const bool is_number = parameter.type == ArgumentType::integer || parameter.type == ArgumentType::floating;
  require(is_number == (parameter.bytes() != 0), "only a number has a size");
  const std::string zeros(parameter.bytes(), '\0');
  require(!is_number || !argument_fault(parameter, {Arguments::Kind::value, 0, zeros}, Checking::all),
          "zero fits every number");
  const Arguments::Entry argument{Arguments::Kind::value, 0, text};
  require(argument_fault(parameter, argument, Checking::all) || !argument_fault(parameter, argument, Checking::handles),
          "the full check includes the check of handles");
  return !parameter.is_open();
}

bool kernel_log(const std::string& log) {
  const auto decode = [&](std::size_t piece) {
    std::string found;
    LogDecoder decoder([&](const Incident& one) {
      require(!one.driver.empty() && !one.cause.empty(), "an incident has a driver and a cause");
      found += fmt::format("{} {} {} {} {} {} {} {}\n", one.driver, one.cause, one.line, one.time, one.detail,
                           one.process, one.pid.value_or(0), one.limit.value_or(Duration()).count());
    });
    for (std::size_t at = 0; at < log.size(); at += piece) decoder.feed(std::string_view(log).substr(at, piece));
    decoder.finish();
    return found;
  };
  const std::string whole = decode(log.size());
  require(whole == decode(7), "a log means the same in pieces");
  return !whole.empty();
}

/// Every message that is known, with its fields filled in, around one that is an incident.
std::vector<std::string> log_samples() {
  std::vector<std::string> samples;
  for (const LogMessage& message : log_messages()) {
    std::string line(message.pattern);
    for (std::size_t at = 0; (at = line.find('{')) != std::string::npos;) {
      line.replace(at, line.find('}') + 1 - at, line.compare(at, 7, "{clock}") == 0 ? "12:34:56" : "12");
    }
    samples.push_back(fmt::format("[ 5.25] {0} {1}\n[ 5.5] mali 0.gpu: JS: Job Hard-Stopped\n[ 6.0] {0} {1}\n",
                                  message.drivers, line));
  }
  return samples;
}

/// With the keys that writing adds, it could pass the limit on a file's dots.
bool has_many_dots(const std::string& text) { return std::count(text.begin(), text.end(), '.') > 900; }

bool profile(const std::string& text) {
  const FindParent find_parent = [](const std::string& name) -> const ProfileFile* {
    for (const ProfileFile& each : built_in_profiles()) {
      if (each.name == name) return &each;
    }
    return nullptr;
  };
  const auto rewritten = [&](const std::string& toml) { return to_toml(parse_profile(toml, "a", "a", find_parent)); };
  const std::string written = rewritten(text);
  require(has_many_dots(written) || read_back([&] { return rewritten(written); }) == written, "a profile reads back");
  return true;
}

std::vector<std::string> profile_samples() {
  std::vector<std::string> samples = {
      "inherits = \"mali\"\nbudget = 2.5\nexempt = ['a', 'b']\n[match]\ntype = 'gpu'\n"};
  for (const ProfileFile& each : built_in_profiles()) samples.push_back(to_toml(each));
  return samples;
}

/// Most mutations of a whole profile break its TOML, so this goes straight to the values.
bool profile_value(const std::string& text) {
  const std::size_t equals = std::min(text.find('='), text.size());
  ProfileFile changed;
  set_key(changed, text.substr(0, equals), text.substr(std::min(equals + 1, text.size())));
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 128; });
  return !is_ascii || has_many_dots(text) || read_back([&] { return profile(to_toml(changed)); });
}

std::vector<std::string> profile_value_samples() {
  std::vector<std::string> samples;
  for (const Setting& setting : settings_of(find_profile("mali", {}))) {
    if (setting.key == "format" || std::holds_alternative<Texts>(setting.value)) continue;
    const auto* text = std::get_if<std::string>(&setting.value);
    samples.push_back(setting.key + '=' + (text != nullptr ? *text : to_toml(setting.value)));
  }
  return samples;
}

bool system_limits(const std::string& text) {
  for (const char* file : {"class/misc/mali0/device/js_timeouts", "module/amdgpu/parameters/lockup_timeout",
                           "module/radeon/parameters/lockup_timeout", "firmware/devicetree/base/compatible"}) {
    scratch().write(std::filesystem::path("sys") / file, text);
  }
  read_device_tree(scratch().path());
  bool is_understood = false;
  for (const std::string& driver : drivers_with_readable_limits()) {
    for (const SystemLimit& limit : read_limits(driver, scratch().path())) {
      require(!limit.is_watchdog || !limit.time || limit.time->count() > 0, "a watchdog allows some time");
      is_understood |= limit.is_known;
    }
  }
  return is_understood;
}

bool device_selector(const std::string& text) {
  std::vector<DeviceInfo> devices(2);
  devices[0].name = "Mali-T860";
  devices[1].type = CL_DEVICE_TYPE_GPU;
  choose_device(devices, text);
  return true;
}

StatusCopy sample_status() {
  StatusCopy status{{}, std::vector<KernelTotals>(2)};
  status.process.device_count = 1;
  status.process.kernel_count = status.kernels.size();
  status.process.program.assign("program");
  status.kernels[0].name.assign("kernel");
  status.kernels[0].sliced_launches = status.kernels[0].wave_groups = 3;
  status.kernels[0].group_latency = Duration(0.25);
  for (const double milliseconds : {0.5, 3.0}) status.kernels[0].slices.add(Duration(milliseconds));
  status.kernels[1].whole_reason.assign("a reason");
  return status;
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

bool status_file(const std::string& bytes) {
  const std::optional<StatusCopy> status = read_status(scratch().write("status", bytes));
  if (!status) return false;
  Report report;
  report.add(*status);
  report.summary();
  read_back([&] { return Report().merge_into(scratch().write("report", report.json())); });
  return true;
}

constexpr Time turn_time{Duration(1000)};

/// The input is what two other processes have published at a table.
bool turn_table(const std::string& bytes) {
  const auto table = std::make_unique<TurnTable>();
  std::array<std::uint64_t, 2 * std::tuple_size_v<TurnTable::PeerWords>> words{};
  std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
  for (std::size_t i = 0; i < words.size(); ++i)
    table->peers.at(i * 2 / words.size()).at(i % (words.size() / 2)) = words[i];
  for (const Ticket other : {0U, 1U}) table->slots.at(other) = Lease::of(100 + other, turn_time + Lease::longest).word;

  Participant participant(*table, [](Ticket) {});
  if (!participant.look(turn_time)) return false;
  const Allowance allowance{Duration(4), 0.5};
  require(participant.ask(turn_time, allowance, {true}).ask_again <= turn_time + Lease::longest, "it soon asks again");
  participant.turn_ended(turn_time, turn_time, Duration(4));

  const Time later = turn_time + 2 * Lease::longest;
  require(participant.look(later) && participant.ask(later, allowance, {true}).is_our_turn,
          "those who fall silent bind nobody");
  Participant next(*table, [](Ticket) {});
  require(next.look(later), "what it has published is in range");
  return true;
}

bool report_file(const std::string& text) {
  const std::filesystem::path file = scratch().write("report", text);
  Report more;
  more.add(sample_status());
  try {
    more.merge_into(file);
  } catch (const Error&) {
    require(contents_of(file) == text, "a file that is refused is left as it was");
    throw;
  }
  read_back([&] { return more.merge_into(file); });
  return true;
}

}  // namespace

std::vector<Parser> all_parsers() {
  const StatusCopy status = sample_status();
  Report report;
  report.add(status);
  const Recipe built{{{"kernel void k() {}", "-DA", {}}}, std::nullopt};
  const Recipe linked{{{"a", "", {{"h", "text"}}}, {"b", "", {}}}, "-x"};
  std::vector<Parser> parsers = {
      {"duration", {"4ms", "500 us", "2.5e3 seconds", "0.1"}, duration},
      {"option", option_samples(), option},
      {"fields", {join_fields({"one", "", "3:two"}), join_fields({"a"})}, fields},
      {"recipe", {built.serialize(), linked.serialize()}, recipe_bytes},
      {"question", {encode(Question{linked, "/", 32, {{"A", {true, -1}}}, "il"})}, question_bytes},
      {"answer", {encode(sample_answer())}, answer_bytes},
      {"kernel source",
       {"# /**/ inc\\\nlude <a>\n%:import ?\?=embed", "-cl-std=CL2.0 -cl-std=CL1.2 atomic_inc %ctaid __DATE__"},
       kernel_source},
      {"parameter type", {"float", "unsigned long", "uchar16", "local half3*", "image2d_t"}, parameter_type},
      {"kernel log", log_samples(), kernel_log},
      {"profile", profile_samples(), profile},
      {"profile value", profile_value_samples(), profile_value},
      {"system limits", {"100 100 5000 5000 0 5500 5500 0\n", "10000,60000,-1\n", "0\n"}, system_limits},
      {"device selector", {"gpu", "1", "mali", "860"}, device_selector},
      {"status file",
       {bytes_of(status.process) + bytes_of(status.kernels[0]) + bytes_of(status.kernels[1])},
       status_file},
      {"turn table",
       {bytes_of(Peer{Duration(4), 0.5, 0, 1, Duration(9), turn_time}) + bytes_of(Peer{Duration(2)})},
       turn_table},
      {"report", {report.json()}, report_file},
  };
  for (Parser& parser : user_file_parsers()) parsers.push_back(std::move(parser));
  return parsers;
}

}  // namespace clslice::fuzz
