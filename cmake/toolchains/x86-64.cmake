# 64-bit PCs, for a build that must not use this machine's own libraries. See docs/internals/building.md.
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
