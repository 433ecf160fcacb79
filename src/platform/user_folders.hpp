#pragma once

#include <filesystem>

namespace clslice {

/// A service or a child with no HOME gets its account's home. Empty if there is none.
std::filesystem::path home_folder();

/// The XDG base folder that `variable` names, or `in_home` where that is unset. Empty if there is no home.
std::filesystem::path base_folder(const char* variable, const char* in_home);

/// clslice's folder under that one.
std::filesystem::path user_folder(const char* variable, const char* in_home);

}  // namespace clslice
