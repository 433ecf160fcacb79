#include "cli/explain/explanation.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "facts/verdict.hpp"

namespace clslice::cli {
namespace {

struct FindingList {
  const char* key;
  const char* label;
  std::vector<Finding> KernelFacts::*member;
};

constexpr std::array<FindingList, 7> finding_lists{{
    {"obstacles", "Obstacles", &KernelFacts::obstacles},
    {"range_queries", "Range uses", &KernelFacts::range_queries},
    {"program_variables", "Variables", &KernelFacts::program_variables},
    {"group_uses", "Group uses", &KernelFacts::group_uses},
    {"waits_across_groups", "May wait on", &KernelFacts::waits_across_groups},
    {"uneven_work", "Uneven", &KernelFacts::uneven_work},
    {"data_dependent_work", "On memory", &KernelFacts::data_dependent_work},
}};

/// In the text. The JSON has all.
constexpr std::size_t most_findings_shown = 6;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json finding_as_json(const Finding& finding) {
  return {{"what", finding.what},
          {"file", text_or_null(finding.file)},
          {"line", finding.line == 0 ? Json() : Json(finding.line)}};
}

std::string place_in(const Json& finding) {
  const Json& file = finding.at("file");
  const Json& line = finding.at("line");
  return place_text({"", file.is_null() ? "" : file.get<std::string>(), line.is_null() ? 0U : line.get<unsigned>()});
}

Json formula_as_json(const std::optional<Formula>& formula, const KernelFacts& kernel) {
  return formula ? Json(formula->text(kernel.argument_names)) : Json();
}

/// One line for each element, with the label on the first.
template <class Describe>
std::string list_as_text(const char* label, const Json& list, const Describe& describe) {
  std::string text;
  for (std::size_t index = 0; index < list.size(); ++index) {
    if (index == most_findings_shown) return text + paragraph("", fmt::format("and {} more", list.size() - index));
    const std::string place = place_in(list[index]);
    text += paragraph(index == 0 ? label : "", (place.empty() ? "" : place + ": ") + describe(list[index]));
  }
  return text;
}

std::string loop_as_text(const Json& loop) {
  if (loop.at("trips").is_null()) return "no bound for " + loop.at("what").get<std::string>();
  return "at most " + loop.at("trips").get<std::string>() + " trips";
}

const char* route_in_words(const Json& route) {
  if (route == "offsets") return "Sliced by offsets, with no second build";
  if (route == "rewritten") return "Sliced through a rewritten twin";
  return route == "prelude" ? "Sliced through the prelude" : "Runs whole";
}

}  // namespace

Json explanation_of(const ProgramFacts& program, const std::string& kernel_name, Circumstances circumstances) {
  const Verdict verdict = verdict_on(program, kernel_name, circumstances);
  Json json{{"name", kernel_name},
            {"route", name_of(verdict.route)},
            {"reason", verdict.reason},
            {"samples_large_ranges", verdict.samples_large_ranges},
            {"sampling_reason", text_or_null(verdict.sampling_reason)},
            {"work", name_of(verdict.work)},
            {"work_reason", verdict.work_reason},
            {"suspends", false},
            {"suspension_obstacle", verdict.reason},
            {"facts", nullptr}};
  const auto found = program.kernels.find(kernel_name);
  if (found == program.kernels.end()) return json;

  const KernelFacts& kernel = found->second;
  json["suspends"] = !kernel.suspension.source.empty();
  json["suspension_obstacle"] = text_or_null(suspension_obstacle(kernel));
  Json facts{
      {"place", finding_as_json(kernel.place)},          {"arguments", kernel.argument_names},
      {"has_marked_loop", kernel.has_marked_loop},       {"item_work", formula_as_json(kernel.item_work, kernel)},
      {"steering_arguments", kernel.steering_arguments}, {"loops", Json::array()}};
  facts["has_suspension_obstacle"] = kernel.suspension.obstacle.has_value();
  for (const LoopFacts& loop : kernel.loops) {
    facts["loops"].push_back(finding_as_json(loop.place));
    facts["loops"].back()["trips"] = formula_as_json(loop.trips, kernel);
  }
  for (const FindingList& list : finding_lists) {
    facts[list.key] = Json::array();
    for (const Finding& finding : kernel.*list.member) facts[list.key].push_back(finding_as_json(finding));
  }
  json["facts"] = std::move(facts);
  return json;
}

std::string explanation_as_text(const Json& explanation) {
  const auto said = [&](const char* key) { return explanation.at(key).get<std::string>(); };
  const Json& facts = explanation.at("facts");
  const std::string place = facts.is_null() ? "" : place_in(facts.at("place"));
  std::string text = fmt::format("kernel {}{}\n", said("name"), place.empty() ? "" : " (" + place + ')');
  text += paragraph("Route", fmt::format("{}: {}.", route_in_words(explanation.at("route")), said("reason")));
  if (explanation.at("samples_large_ranges")) {
    text +=
        paragraph("Sampling", "A large range is sampled through the prelude, since " + said("sampling_reason") + '.');
  }
  const char* work = explanation.at("work") == "bounded" ? "Known at enqueue" : "Always timed";
  text += paragraph("Work", fmt::format("{}, since {}.", work, said("work_reason")));
  if (facts.is_null()) return text;

  if (explanation.at("suspends")) {
    text += paragraph("Suspension", "A launch whose groups may be long runs in a twin that suspends its loops.");
  } else if (!facts.at("loops").empty()) {
    text += paragraph("Suspension", "None, since " + said("suspension_obstacle") + '.');
  }
  if (const Json& formula = facts.at("item_work"); !formula.is_null()) {
    text += paragraph("Per item", "at most " + formula.get<std::string>() + " operations");
  }
  std::vector<std::string> steering;
  for (const Json& index : facts.at("steering_arguments")) {
    steering.push_back(facts.at("arguments").at(index.get<std::size_t>()).get<std::string>());
  }
  if (!steering.empty()) text += paragraph("Steered by", fmt::format("{}", fmt::join(steering, ", ")));
  text += list_as_text("Loops", facts.at("loops"), loop_as_text);
  for (const FindingList& list : finding_lists) {
    text += list_as_text(list.label, facts.at(list.key),
                         [](const Json& each) { return each.at("what").get<std::string>(); });
  }
  return text;
}

}  // namespace clslice::cli
