#include "reading/reader.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"
#include "program/environment_options.hpp"

namespace clslice {
namespace {

/// Each round can only discover the macros in #if branches that the previous round enabled.
constexpr int most_macro_rounds = 8;

bool is_as_seen(const FileSeen& seen) {
  struct stat file {};
  if (stat(seen.path.c_str(), &file) != 0 || S_ISDIR(file.st_mode)) return !seen.digest;
  if (!seen.digest || !S_ISREG(file.st_mode) || static_cast<std::uintmax_t>(file.st_size) > most_message_bytes) {
    return false;
  }
  const auto content = read_start(seen.path, static_cast<std::size_t>(file.st_size) + 1);
  return content && content_digest(*content) == *seen.digest;
}

bool was_written_since(const std::string& path, std::chrono::system_clock::time_point start) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return false;
  // The time of change, unlike that of modification, also moves when an older file is renamed into place.
  const auto changed = std::chrono::seconds(file.st_ctim.tv_sec) + std::chrono::nanoseconds(file.st_ctim.tv_nsec);
  // On a board with no clock of its own, every file may be from the future.
  return changed > start.time_since_epoch() && changed <= std::chrono::system_clock::now().time_since_epoch();
}

ProgramFacts no_facts(std::string why) {
  ProgramFacts facts;
  facts.failure = std::move(why);
  return facts;
}

ProgramFacts facts_for(const BuiltProgram& program, Answer answer) {
  for (const FileSeen& file : answer.files) {
    if (program.build_start && file.digest && was_written_since(file.path, *program.build_start)) {
      return no_facts(fmt::format("{} has changed since the program was built", file.path));
    }
  }
  return std::move(answer.facts);
}

}  // namespace

Reader::Reader(const DeviceInfo& device, const DiskCache& cache, Compiler compiler)
    : device_(device), cache_(cache), compiler_(std::move(compiler)), macros_(device, cache) {}

Question Reader::question_about(const BuiltProgram& program) const {
  Question question;
  question.recipe = with_environment_options(program.recipe, device_.platform_name);
  question.working_folder = program.working_folder;
  question.address_bits = device_.address_bits;
  question.il = program.il;
  question.may_keep_barriers = !contains(device_.platform_name, "Portable Computing Language");
  return question;
}

// The device and the options decide the macros, so the key holds the device in their place. The working folder matters
// only to a program that reads files.
std::string Reader::key_of(const Question& question, bool reads_files) const {
  return join_fields({"answer", compiler_.build(), compiler_identity(device_), question.recipe.serialize(), question.il,
                      reads_files ? "in " + question.working_folder : ""});
}

std::optional<Answer> Reader::stored_answer(const Question& question) const {
  for (const bool reads_files : {false, true}) {
    const std::optional<std::string> bytes = cache_.get(key_of(question, reads_files));
    if (!bytes) continue;
    Answer answer = decode_answer(*bytes);
    if (std::all_of(answer.files.begin(), answer.files.end(), is_as_seen)) return answer;
  }
  return std::nullopt;
}

std::optional<ProgramFacts> Reader::read_quickly(const BuiltProgram& program) const noexcept {
  try {
    if (!compiler_.absence().empty()) return no_facts(compiler_.absence());
    if (auto answer = stored_answer(question_about(program))) return facts_for(program, std::move(*answer));
  } catch (const std::exception&) {
    // A new answer replaces one that cannot be used.
  }
  return std::nullopt;
}

Answer Reader::settled_answer(cl_context context, const Recipe& recipe, Question question) {
  question.macros = macros_.settle(context, recipe, {});
  for (int round = 0; round < most_macro_rounds; ++round) {
    Answer answer = compiler_.ask(question, is_stopped_);
    if (answer.open_macros.empty()) return answer;
    if (is_stopped_) throw failure(0, "clslice-compiler was stopped");
    // The driver has built the program, so a test of any other value is in a branch that the driver did not take.
    for (auto& [name, needs_value] : answer.open_macros) needs_value = needs_value && may_be_whole_number(name);
    question.macros = macros_.settle(context, recipe, answer.open_macros);

    // The compiler assumed that the open macros are undefined. If they all are, its facts are valid. A failure is
    // always tried again, since any missing macro may have caused it.
    const auto is_defined = [&](const auto& name) { return question.macros.at(name.first).is_defined; };
    const bool guessed_right = std::none_of(answer.open_macros.begin(), answer.open_macros.end(), is_defined);
    if (guessed_right && answer.facts.failure.empty()) return answer;
  }
  throw failure(0, "the macros that it tests were not settled in {} rounds", most_macro_rounds);
}

ProgramFacts Reader::read(cl_context context, const BuiltProgram& program) noexcept {
  if (std::optional<ProgramFacts> facts = read_quickly(program)) return std::move(*facts);
  try {
    const Question question = question_about(program);
    Answer answer = settled_answer(context, program.recipe, question);
    cache_.put(key_of(question, !answer.files.empty()), encode(answer));
    return facts_for(program, std::move(answer));
  } catch (const std::exception& error) {
    return no_facts(error.what());
  }
}

}  // namespace clslice
