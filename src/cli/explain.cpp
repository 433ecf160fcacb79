// clslice explain. docs/reference/compiler.md is its manual.
#include <fmt/format.h>

#include <cerrno>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/devices.hpp"
#include "cli/explain/explanation.hpp"
#include "cli/subcommands.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/programs.hpp"
#include "facts/verdict.hpp"
#include "platform/files.hpp"
#include "program/twin_source.hpp"
#include "reading/reader.hpp"

namespace clslice::cli {
namespace {

struct ExplainRequest {
  Options options;
  std::optional<std::string> file;
  std::optional<std::string> device;
  std::optional<std::string> kernel;
  std::vector<std::string> build_options;
  bool json = false;
  bool source = false;
  bool suspended = false;
};

/// A single word is the whole option string, as a program would pass it. With several words, a space inside one stays
/// part of that word.
std::string build_options_from(const std::vector<std::string>& words) {
  if (!words.empty() && !trim(words[0]).empty() && !starts_with(trim(words[0]), "-")) {
    throw bad_input("'{}' is no build option; give one FILE, and build options after --", words[0]);
  }
  std::string options;
  for (const std::string& word : words) {
    const bool needs_quotes = words.size() > 1 && contains(word, " ") && !contains(word, "\"");
    options += (options.empty() ? "" : " ") + (needs_quotes ? '"' + word + '"' : word);
  }
  return options;
}

BuiltProgram program_to_explain(const ExplainRequest& request) {
  constexpr std::size_t most_file_bytes = most_message_bytes / 2;
  if (!request.file) throw bad_input("explain needs a FILE of OpenCL C or SPIR-V");
  const std::string options = build_options_from(request.build_options);
  std::optional<std::string> bytes =
      read_start(*request.file == "-" ? "/dev/stdin" : *request.file, most_file_bytes + 1);
  if (!bytes) throw bad_input("cannot read '{}': {}", *request.file, std::generic_category().message(errno));
  if (bytes->size() > most_file_bytes) throw bad_input("'{}' is over {} MiB", *request.file, most_file_bytes >> 20U);

  BuiltProgram program{{}, working_folder()};
  if (starts_with(*bytes, "\x03\x02\x23\x07") || starts_with(*bytes, "\x07\x23\x02\x03")) {
    program.il = std::move(*bytes);
  } else if (contains(*bytes, {"\0", 1})) {
    throw bad_input("'{}' is neither OpenCL C text nor SPIR-V", *request.file);
  } else {
    program.recipe.units.push_back({std::string(without_byte_order_mark(*bytes)), options, {}});
  }
  return program;
}

/// In the order of their lines. Where there are no facts, the driver says whether the program builds, and lists them.
std::vector<std::string> kernels_to_explain(const ExplainRequest& request, const BuiltProgram& program,
                                            const ProgramFacts& facts, cl_context context, cl_device_id device) {
  std::vector<std::string> names;
  if (facts.failure.empty()) {
    for (const auto& entry : facts.kernels) names.push_back(entry.first);
    std::stable_sort(names.begin(), names.end(), [&](const std::string& one, const std::string& other) {
      const Finding& first = facts.kernels.at(one).place;
      const Finding& second = facts.kernels.at(other).place;
      return std::tie(first.file, first.line) < std::tie(second.file, second.line);
    });
  } else if (program.il.empty()) {
    const std::set<std::string> built = kernel_names_of(build_recipe(context, device, program.recipe).get());
    names.assign(built.begin(), built.end());
  } else {
    throw failure(0, "'{}' was not read, so its kernels would run whole: {}", *request.file, facts.failure);
  }
  if (!request.kernel) return names;
  if (std::find(names.begin(), names.end(), *request.kernel) != names.end()) return {*request.kernel};
  throw bad_input("there is no kernel '{}'; the program has {}", *request.kernel,
                  names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
}

/// Null unless the kernel is sliced through a rewritten twin.
Json twin_of(const ProgramFacts& facts, const std::string& name) {
  if (verdict_on(facts, name).route != clslice::Route::rewritten) return nullptr;
  return {{"source", facts.kernels.at(name).twin_source}, {"options", facts.twin_options}};
}

/// Null if the kernel has none. The twin is that of a uniform launch in one dimension.
Json suspending_twin_of(const ProgramFacts& facts, const std::string& name) {
  const auto found = facts.kernels.find(name);
  if (found == facts.kernels.end() || found->second.suspension.source.empty()) return nullptr;
  return {{"source", suspending_twin(found->second.suspension.source, Layout::linear())},
          {"options", facts.twin_options}};
}

/// The heading is a comment, so that the output for one kernel is a program.
std::string twin_as_text(const Json& kernel, bool is_suspending) {
  const auto in_comment = [](const Json& text) {
    return fmt::format("{}", fmt::join(split(text.get<std::string>(), "\r\n"), " "));
  };
  const Json& twin = kernel.at(is_suspending ? "suspending_twin" : "twin");
  if (twin.is_null()) {
    return fmt::format("// {} has no {} twin: {}.\n", in_comment(kernel.at("name")),
                       is_suspending ? "suspending" : "rewritten",
                       in_comment(kernel.at(is_suspending ? "suspension_obstacle" : "reason")));
  }
  return fmt::format("// The twin of {}, built with the options '{}'.\n{}", in_comment(kernel.at("name")),
                     in_comment(twin.at("options")), twin.at("source").get<std::string>());
}

int run_explain(const ExplainRequest& request) {
  const BuiltProgram program = program_to_explain(request);
  const DiskCache cache(with_environment(request.options).cache);
  const DeviceInfo device = selected_device(request.device);
  const auto context =
      ContextHandle::create("creating a context", driver().clCreateContext, nullptr, 1U, &device.id, nullptr, nullptr);
  const ProgramFacts facts = Reader(device, cache).read(context.get(), program);

  Json kernels = Json::array();
  for (const std::string& name : kernels_to_explain(request, program, facts, context.get(), device.id)) {
    kernels.push_back(explanation_of(facts, name, {program.il.empty(), device.has_global_variables}));
    if (request.source) kernels.back()["twin"] = twin_of(facts, name);
    if (request.suspended) kernels.back()["suspending_twin"] = suspending_twin_of(facts, name);
  }
  if (request.json) {
    print_json({{"format", 1},
                {"file", *request.file},
                {"device", device.name},
                {"unread_because", facts.failure.empty() ? Json() : Json(facts.failure)},
                {"kernels", kernels}});
    return exit_success;
  }
  const bool shows_twins = request.source || request.suspended;
  if (!shows_twins) {
    print(fmt::format("{} on {}: {} kernel{}\n", *request.file, device.name, kernels.size(),
                      kernels.size() == 1 ? "" : "s"));
  }
  for (const Json& kernel : kernels)
    print(shows_twins ? twin_as_text(kernel, request.suspended) : '\n' + explanation_as_text(kernel));
  return exit_success;
}

}  // namespace

void add_explain(Command& root) {
  const auto request = std::make_shared<ExplainRequest>();
  Command explain = root.subcommand("explain", "Show how each kernel in a file would be sliced, and why");
  explain.value("file", "FILE", request->file, "OpenCL C or SPIR-V, or - for stdin");
  explain.words("build-options", request->build_options, "After --, as the program gives them to the driver");
  add_device_flag(explain, request->device);
  explain.value("--kernel", "NAME", request->kernel, "Only this kernel");
  explain.flag("--source", request->source, "Print each kernel's rewritten twin");
  explain.flag("--suspended", request->suspended, "Print each kernel's suspending twin instead");
  explain.options(request->options, {"cache"});
  explain.flag("--json", request->json, "Print the report as JSON");
  explain.on_run([request] { return run_explain(*request); });
}

}  // namespace clslice::cli
