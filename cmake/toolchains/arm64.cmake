# 64-bit ARM, as on the RK3399 and the RK3588. See docs/internals/building.md.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
