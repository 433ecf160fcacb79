#include "reading/compiler.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

/// Beside the file that holds this code, which is libclslice or a program that has it built in.
std::filesystem::path usual_compiler_path() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<const void*>(&usual_compiler_path), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  // The origin was made absolute when the library was loaded, so it holds even if the host has changed folder since.
  std::array<char, PATH_MAX> origin{};
  const bool is_library = object != nullptr && *object->l_name != '\0' && dlinfo(object, RTLD_DI_ORIGIN, &origin) == 0;
  const std::filesystem::path own_file =
      is_library ? origin.data() / std::filesystem::path(object->l_name).filename() : "/proc/self/exe";

  std::error_code error;
  const std::filesystem::path folder = std::filesystem::canonical(own_file, error).parent_path();
  if (error) return "/clslice-compiler";  // Never a relative path, which would name whatever the working folder holds.
  const auto in = [&](const char* libexec) {
    return (folder / libexec / "clslice/clslice-compiler").lexically_normal();
  };
  // NOLINTNEXTLINE(bugprone-branch-clone): the two differ only in some layouts.
  const std::filesystem::path as_installed = in(is_library ? CLSLICE_LIB_TO_LIBEXEC : CLSLICE_BIN_TO_LIBEXEC);
  const std::filesystem::path as_built = in("../libexec");
  return !exists(as_installed, error) && exists(as_built, error) ? as_built : as_installed;
}

}  // namespace

// The compiler enforces lower limits on itself, and then says why it gave up. These stop a compiler that fails to.
ProcessLimits Compiler::default_limits() {
  return {std::chrono::seconds(30), std::uint64_t{2} << 30U, most_message_bytes};
}

Compiler Compiler::find() {
  const char* setting = secure_getenv(variable);
  const std::string_view text = trim(setting != nullptr ? setting : "");
  if (text.empty()) return Compiler(usual_compiler_path());
  return Compiler(lower_case(text) == "off" ? "" : std::string(text));
}

Compiler::Compiler(const std::string& path, const ProcessLimits& limits) : limits_(limits) {
  if (path.empty()) {
    absence_ = fmt::format("{} is off", variable);
    return;
  }
  std::error_code ignored;
  path_ = std::filesystem::absolute(path, ignored);
  struct stat file {};
  if (stat(path_.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) {
    absence_ = fmt::format("there is no compiler at {}", path_);
    return;
  }
  build_ = fmt::format("{} {}.{} {}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec, path_);
}

Answer Compiler::ask(const Question& question, const std::atomic<bool>& stop) const {
  if (!absence_.empty()) throw failure(0, "{}", absence_);
  const std::string bytes = encode(question);
  if (bytes.size() > most_message_bytes) throw failure(0, "it is over {} MiB", most_message_bytes >> 20U);
  try {
    return decode_answer(run_hidden(path_, bytes, limits_, stop));
  } catch (const Error& error) {
    const bool is_from_decoding = error.kind() == Error::Kind::bad_input;
    throw failure(0, "clslice-compiler {}{}", is_from_decoding ? "gave a bad answer: " : "", error.what());
  }
}

}  // namespace clslice
