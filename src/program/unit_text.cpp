#include "program/unit_text.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"
#include "program/environment_options.hpp"

namespace clslice {
namespace {

namespace fs = std::filesystem;

/// Split at blanks outside double quotes. Drivers differ on whether the quotes stay.
std::vector<std::string> option_words(std::string_view options, bool keeps_quotes) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (std::size_t at = 0; at < options.size(); ++at) {
    const char letter = options[at];
    if (letter == '"') is_quoted = !is_quoted;
    if (!is_quoted && contains(" \t\r\n", options.substr(at, 1))) {
      if (!words.back().empty()) words.emplace_back();
    } else if (!keeps_quotes && letter == '\\' && at + 1 < options.size()) {
      words.back() += options[++at];
    } else if (keeps_quotes || (letter != '"' && letter != '\'')) {
      words.back() += letter;
    }
  }
  return words;
}

/// The name between quotes or angle brackets at the start of `text`, or nothing.
std::string header_name(std::string_view text) {
  if (!starts_with(text, "\"") && !starts_with(text, "<")) return {};
  return std::string(text.substr(1, text.find(text[0] == '<' ? '>' : '"', 1) - 1));
}

class IncludeFollower {
 public:
  /// `unit` has the options from the environment too.
  UnitText read(const Recipe::Unit& unit, const std::string& environment_options) && {
    for (const bool keeps_quotes : {true, false}) take_options(option_words(unit.options, keeps_quotes));
    add_text(unit.source, {});
    for (const auto& header : unit.headers) add_text(header.second, {});

    // A file that is found late may define a macro that an earlier include uses.
    for (std::size_t known = 0; known != unit_.texts.size();) {
      known = unit_.texts.size();
      for (const Include& include : std::set(includes_)) follow(include);
    }
    contents_.push_back(environment_options);
    unit_.fingerprint = digest(join_fields(contents_));
    return std::move(unit_);
  }

 private:
  using Include = std::pair<std::string, fs::path>;  // Its operand, and the folder of the file that it stands in.

  void take_options(const std::vector<std::string>& words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string& word = words[at];
      const auto value = [&] { return word.size() == 2 && at + 1 < words.size() ? words[++at] : word.substr(2); };
      if (starts_with(word, "-I")) {
        folders_.insert(value());
      } else if (starts_with(word, "-D") || starts_with(word, "-U")) {
        std::string definition = value();
        unit_.option_macros.push_back(definition.substr(0, definition.find_first_of("=(")));
        if (!contains(definition, "=")) definition += "=1";
        if (word[1] == 'D') add_text("#define " + definition.replace(definition.find('='), 1, " "), {});
      } else if (word != "-ignore-env") {
        // These put text in front of the prelude, move the search for files, or hide other options.
        for (const char* start : {"-i", "--include", "--imacros", "--define", "-Wp,", "-Xclang", "-Xpre", "@"}) {
          if (starts_with(word, start)) throw failure(0, "its build option '{}' acts before a twin's prelude", word);
        }
      }
    }
  }

  void add_text(std::string_view source, const fs::path& folder) {
    if (contains(source, "?\?=") || contains(source, "?\?/")) throw failure(0, "its source has trigraphs");
    for (const std::string& directive : unit_.texts.emplace_back(source).directives) {
      const SourceTokens tokens = tokens_of(directive);
      if (tokens.size() < 2) continue;
      const auto from = [&](std::size_t at) { return directive.substr(tokens[at].text.data() - directive.data()); };
      const std::string_view name = tokens[0].text;
      if (name == "define") unit_.macros.define(from(1));
      if (starts_with(name, "include") || name == "import" || name == "embed") includes_.emplace(from(1), folder);
      for (std::size_t at = 1; at + 2 < tokens.size(); ++at) {
        const bool asks = starts_with(tokens[at].text, "__has_include") || tokens[at].text == "__has_embed";
        if (!asks || tokens[at + 1].text != "(") continue;
        if (name == "define") throw failure(0, "its macro '{}' asks whether a file exists", tokens[1].text);
        includes_.emplace(from(at + 2), folder);
      }
    }
  }

  void follow(const Include& include) {
    const auto& [operand, folder] = include;
    if (const std::string name = header_name(operand); !name.empty()) return look_for(name, folder);

    // Counts through every combination of the definitions that come up. A name may also be undefined.
    struct Pick {
      std::string_view name;
      std::size_t chosen;
      std::size_t last;
    };
    std::vector<Pick> picks;
    const auto choose = [&](std::string_view name, std::size_t count) {
      const auto pick = std::find_if(picks.begin(), picks.end(), [&](const Pick& one) { return one.name == name; });
      return pick != picks.end() ? pick->chosen : picks.emplace_back(Pick{name, 0, count}).chosen;
    };
    do {
      const std::string text = spelling_of(unit_.macros.expand(tokens_of(operand), choose));
      for (const SourceToken& token : tokens_of(starts_with(text, "\"") ? text.c_str() + 1 : text.c_str())) {
        if (starts_with(token.text, "__") || starts_with(token.text, "CL_")) {
          throw failure(0, "the file of its '#include {}' may depend on the driver's macros", operand);
        }
      }
      if (const std::string name = header_name(text); !name.empty()) look_for(name, folder);
      while (!picks.empty() && picks.back().chosen++ == picks.back().last) picks.pop_back();
    } while (!picks.empty());
  }

  /// A file that is found nowhere is included in a branch that is not taken, or is one of the driver's own headers.
  void look_for(const std::string& name, const fs::path& own_folder) {
    look_at(own_folder / name);
    for (const fs::path& folder : folders_) look_at(folder / name);
  }

  void look_at(const fs::path& path) {
    constexpr std::size_t most_paths = 100'000;
    constexpr std::size_t most_files = 4096;
    constexpr std::uintmax_t most_bytes = 64U << 20U;
    if (!looked_at_.insert(path).second) return;
    if (looked_at_.size() > most_paths) throw failure(0, "its includes may name over {} paths", most_paths);
    unit_.paths.push_back(path);

    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (!fs::exists(status) || fs::is_directory(status)) return;
    // Files that include one another through ".." have endless names.
    const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
    const auto [file, is_new] = digests_.emplace(folder / path.filename(), "");
    if (is_new) {
      const std::uintmax_t size = fs::file_size(path, error);
      if (!error && (digests_.size() > most_files || (bytes_ += size) > most_bytes)) {
        throw failure(0, "it includes over {} files or {} MiB", most_files, most_bytes >> 20U);
      }
      const auto content = error ? std::nullopt : read_start(path, static_cast<std::size_t>(size));
      if (!content) throw failure(0, "its included file '{}' cannot be read again", path.native());
      file->second = digest(*content);
      add_text(*content, path.parent_path());
    }
    contents_.insert(contents_.end(), {path.native(), file->second});
  }

  UnitText unit_;
  std::set<fs::path> folders_ = {fs::path()};  // Drivers search the working folder.
  std::set<Include> includes_;
  std::set<fs::path> looked_at_;
  std::map<fs::path, std::string> digests_;
  std::vector<std::string> contents_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

std::vector<UnitText> read_units(const Recipe& recipe, std::string_view platform_name) {
  const Recipe seen = with_environment_options(recipe, platform_name);
  std::vector<UnitText> units;
  units.reserve(seen.units.size());
  for (std::size_t i = 0; i < seen.units.size(); ++i) {
    const Recipe::Unit& unit = seen.units[i];
    units.push_back(IncludeFollower().read(unit, unit.options.substr(recipe.units[i].options.size())));
  }
  return units;
}

std::string fingerprint_of(const std::vector<UnitText>& units) {
  std::string fingerprint;
  for (const UnitText& unit : units) fingerprint += unit.fingerprint;
  return fingerprint;
}

FileSnapshot::FileSnapshot(const Recipe& recipe, std::string_view platform_name) {
  try {
    const std::vector<UnitText> units = read_units(recipe, platform_name);
    fingerprint = fingerprint_of(units);
    for (const UnitText& unit : units) paths.insert(paths.end(), unit.paths.begin(), unit.paths.end());
  } catch (const Error&) {
    // The twin's builder meets the same error, and tells the user.
  }
}

bool FileSnapshot::is_untouched_since(std::chrono::system_clock::time_point time) const {
  // No program can set the time of a file's last change of status back, and a rename sets it too.
  const auto is_older = [&](const struct stat& file) {
    return std::chrono::seconds(file.st_ctim.tv_sec) + std::chrono::nanoseconds(file.st_ctim.tv_nsec) <
           time.time_since_epoch();
  };
  return std::all_of(paths.begin(), paths.end(), [&](const fs::path& path) {
    struct stat file {};
    if (lstat(path.c_str(), &file) == 0) return is_older(file) && (stat(path.c_str(), &file) != 0 || is_older(file));
    // A removal changes the folder's time. The working folder is not checked, since programs write their results there.
    return stat(path.parent_path().c_str(), &file) != 0 || is_older(file);
  });
}

}  // namespace clslice
