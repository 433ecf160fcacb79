# 32-bit ARM with hardware floating point, as on the RK3288 and the Odroid XU4. See docs/internals/building.md.
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_LIBRARY_ARCHITECTURE arm-linux-gnueabihf)
# GCC otherwise notes, at every vector of doubles, that its calling convention changed in version 7.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
