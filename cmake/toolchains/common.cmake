# What the toolchain files beside this one share. All three inputs are optional:
#   CMAKE_CXX_COMPILER    the cross compiler, by default Debian's
#   CMAKE_SYSROOT         a vendor's sysroot, or a copy of the board's file system
#   CMAKE_FIND_ROOT_PATH  a folder with the dependencies that the sysroot lacks; it is searched first

set(CMAKE_SYSTEM_NAME Linux)
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER ${CMAKE_LIBRARY_ARCHITECTURE}-g++)
endif()

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# The libraries behind a library, such as those that libmali needs, are the board's business.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined)
