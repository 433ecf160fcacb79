#pragma once

#include <filesystem>

namespace clslice {

/// clslice's folder under the XDG base folder that `variable` names, or under `in_home` where that is unset.
/// A service or a child with no HOME gets its account's home. Empty if there is none.
std::filesystem::path user_folder(const char* variable, const char* in_home);

}  // namespace clslice
