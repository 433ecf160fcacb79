#include "platform/user_folders.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

namespace clslice {
namespace {

bool is_absolute(const char* path) { return path != nullptr && path[0] == '/'; }

}  // namespace

std::filesystem::path home_folder() {
  if (const char* home = secure_getenv("HOME"); is_absolute(home)) return home;
  passwd account{};
  passwd* found = nullptr;
  std::vector<char> strings(16384);
  getpwuid_r(geteuid(), &account, strings.data(), strings.size(), &found);
  return found != nullptr && is_absolute(found->pw_dir) ? found->pw_dir : "";
}

std::filesystem::path base_folder(const char* variable, const char* in_home) {
  if (const char* base = secure_getenv(variable); is_absolute(base)) return base;
  const std::filesystem::path home = home_folder();
  return home.empty() ? home : home / in_home;
}

std::filesystem::path user_folder(const char* variable, const char* in_home) {
  const std::filesystem::path base = base_folder(variable, in_home);
  return base.empty() ? base : base / "clslice";
}

}  // namespace clslice
