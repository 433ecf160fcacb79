#include "platform/opencl_libraries.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "platform/library_symbols.hpp"

namespace clslice {
namespace {

// Several times any loader. A driver is far larger, and need not be read to its end.
constexpr std::size_t examined_library_bytes = 1 << 20;

constexpr int most_include_depth = 8;

// The names under which Arm's driver is installed.
constexpr std::array<const char*, 4> linkable_driver_names{"libmali.so.1", "libmali.so", "libMali.so.1", "libMali.so"};

void add_configured_folders(const std::string& file, int depth, std::vector<std::string>& folders) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    line.erase(std::min(line.find('#'), line.size()));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
    if (line[0] == '/') folders.push_back(line);

    std::istringstream words(line);
    std::string word;
    if (!(words >> word) || word != "include" || depth == most_include_depth) continue;
    while (words >> word) {
      const std::string pattern = word[0] == '/' ? word : file.substr(0, file.rfind('/') + 1) + word;
      glob_t matches{};
      if (glob(pattern.c_str(), 0, nullptr, &matches) == 0) {
        for (std::size_t i = 0; i < matches.gl_pathc; ++i)
          add_configured_folders(matches.gl_pathv[i], depth + 1, folders);
      }
      globfree(&matches);
    }
  }
}

/// Where the dynamic linker looks on behalf of the program: its run path, LD_LIBRARY_PATH, and last the system's
/// default folders. It does not tell of its cache.
std::vector<std::string> program_search_path() {
  std::vector<std::string> folders;
  void* handle = dlopen(nullptr, RTLD_LAZY);
  if (handle == nullptr) return folders;
  Dl_serinfo size{};
  if (dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0) {
    std::vector<Dl_serinfo> storage(size.dls_size / sizeof size + 1, size);
    if (dlinfo(handle, RTLD_DI_SERINFO, storage.data()) == 0) {
      const Dl_serpath* entries = storage[0].dls_serpath;
      for (unsigned i = 0; i < size.dls_cnt; ++i) folders.emplace_back(entries[i].dls_name);
    }
  }
  dlclose(handle);
  return folders;
}

std::vector<std::string> library_folders() {
  std::vector<std::string> folders = program_search_path();

  // The cache, which is made from ld.so.conf, ranks just before the default folders. Those are /lib and /usr/lib in
  // some spelling, after whatever the program and the user asked for.
  const char* variable = secure_getenv("LD_LIBRARY_PATH");
  const std::string asked_for = ':' + std::string(variable != nullptr ? variable : "") + ':';
  const auto is_default = [&](const std::string& folder) {
    const bool is_system = folder.rfind("/lib", 0) == 0 || folder.rfind("/usr/lib", 0) == 0;
    return is_system && asked_for.find(':' + folder + ':') == std::string::npos;
  };
  const auto defaults = std::find_if_not(folders.rbegin(), folders.rend(), is_default).base();
  const std::vector<std::string> configured = configured_library_folders("/etc/ld.so.conf");
  folders.insert(defaults, configured.begin(), configured.end());
  return folders;
}

/// Like examine_opencl_library, but it does not look into the libraries that this one needs.
std::optional<OpenclLibrary> examine_file(const std::string& path, const LibrarySymbols& symbols) {
  // Every program that starts with the stand-in pays for this, so no more memory is touched than the file needs.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = std::clamp<std::streamoff>(file.tellg(), 0, examined_library_bytes);
  std::string bytes(static_cast<std::size_t>(size), '\0');
  file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(size));
  const auto mentions = [&](const char* text) {
    return memmem(bytes.data(), bytes.size(), text, std::strlen(text)) != nullptr;
  };
  if (mentions("clslice_stand_in")) return std::nullopt;
  return OpenclLibrary{path, mentions("OPENCL_LAYERS") && mentions("clInitLayer"), "", symbols.exported};
}

}  // namespace

std::optional<OpenclLibrary> examine_opencl_library(const std::string& path) {
  const auto symbols = read_library_symbols(path);
  std::optional<OpenclLibrary> library = symbols ? examine_file(path, *symbols) : std::nullopt;
  if (!library || !library->functions.empty()) return library;

  // The shell's own folder is where its run path usually leads.
  std::vector<std::string> folders = library_folders();
  folders.push_back(path.substr(0, path.rfind('/')));
  for (const std::string& name : symbols->needed) {
    for (std::string inner : folders) {
      const auto its_symbols = read_library_symbols(inner.append("/").append(name));
      if (!its_symbols) continue;
      if (its_symbols->exported.count("clGetPlatformIDs") != 0 && examine_file(inner, *its_symbols))
        return OpenclLibrary{path, false, inner, its_symbols->exported};
      break;
    }
  }
  return library;
}

std::vector<std::string> configured_library_folders(const std::string& file) {
  std::vector<std::string> folders;
  add_configured_folders(file, 0, folders);
  return folders;
}

std::optional<OpenclLibrary> find_opencl_library(const std::string& name) {
  for (std::string path : library_folders()) {
    if (auto library = examine_opencl_library(path.append("/").append(name))) return library;
  }
  return std::nullopt;
}

std::optional<OpenclLibrary> find_linkable_driver() {
  for (const char* name : linkable_driver_names) {
    // The older Mali GPUs have a libmali with no OpenCL.
    auto library = find_opencl_library(name);
    if (library && library->functions.count("clGetPlatformIDs") != 0) return library;
  }
  return std::nullopt;
}

}  // namespace clslice
