#include "cli/enable/overview.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cli/enable/applications.hpp"
#include "cli/enable/session.hpp"
#include "core/errors.hpp"
#include "core/variables.hpp"
#include "platform/rules.hpp"

namespace clslice::cli {
namespace {

void note_session(Json& overview) {
  overview["session"]["is_in_effect"] = std::getenv(session_variable) != nullptr;
  const std::optional<std::filesystem::path> layer = session_layer();
  if (!layer) return;
  overview["session"]["file"] = session_file().native();
  if (std::error_code ignored; exists(*layer, ignored)) return;
  overview["problems"].push_back(fmt::format(
      "{} is gone, so the session runs without clslice; to use this clslice:\nclslice enable --all", layer->native()));
}

void note_applications(Json& overview) {
  for (const Launcher& launcher : all_launchers()) {
    if (!launcher.is_users() || !is_enabled(launcher.entry)) continue;
    overview["applications"].push_back(
        {{"id", launcher.id}, {"name", launcher.name()}, {"file", launcher.file.native()}});
    const std::string problem = application_problem(launcher);
    if (!problem.empty()) overview["problems"].push_back(launcher.title() + ": " + problem);
  }
}

void note_rules(Json& overview) {
  const Rules rules(Rules::text_of(rules_file()), rules_file());
  for (const Section& table : rules.tables()) {
    Json settings = Json::object();
    for (const Setting& setting : table.settings) {
      std::visit([&](const auto& value) { settings[setting.key] = value; }, setting.value);
    }
    overview["rules"].push_back({{"program", table.name}, {"settings", settings}});
  }
  for (const std::string& problem : rules.problems()) overview["problems"].push_back(problem);
}

std::string session_as_text(const Json& session) {
  if (session["file"].is_null()) {
    return session["is_in_effect"] ? "not by clslice enable --all, but this terminal has it from your login or profile"
                                   : "not enabled";
  }
  return fmt::format("enabled in {}, {}", session["file"].get<std::string>(),
                     session["is_in_effect"] ? "and in effect here"
                                             : "but not in effect here. Either you have not logged in again since, or "
                                               "this desktop or terminal does not read environment.d");
}

}  // namespace

Json enabled_overview() {
  Json overview{{"session", {{"file", nullptr}, {"is_in_effect", false}}},
                {"applications", Json::array()},
                {"rules_file", rules_file().native()},
                {"rules", Json::array()},
                {"problems", Json::array()}};
  for (const auto note : {note_session, note_applications, note_rules}) {
    try {
      note(overview);
    } catch (const Error& error) {
      overview["problems"].push_back(error.what());
    }
  }
  return overview;
}

std::string overview_as_text(const Json& overview) {
  std::string text = "Enabled\n" + paragraph("Session", session_as_text(overview["session"]));
  for (const Json& application : overview["applications"]) {
    text += paragraph("Application", fmt::format("{}, in {}", application["name"].get<std::string>(),
                                                 application["file"].get<std::string>()));
  }
  if (overview["applications"].empty()) text += paragraph("Applications", "none");
  if (!overview["rules"].empty()) text += paragraph("Rules", "in " + overview["rules_file"].get<std::string>());
  for (const Json& rule : overview["rules"]) {
    std::string settings;
    for (const auto& [key, value] : rule["settings"].items()) {
      settings += fmt::format("{}{} = {}", settings.empty() ? "" : ", ", key, json_text(value));
    }
    text += paragraph("", rule["program"].get<std::string>() + ": " + settings);
  }
  for (const Json& problem : overview["problems"]) text += paragraph("Problem", problem.get<std::string>());
  return text;
}

}  // namespace clslice::cli
