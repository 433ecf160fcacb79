cmake_minimum_required(VERSION 3.21)
project(clslice VERSION 0.1.0 DESCRIPTION "Runs long OpenCL launches as short slices" LANGUAGES CXX)

option(CLSLICE_COMMAND "Build the clslice command (needs CLI11 and nlohmann/json)" ${PROJECT_IS_TOP_LEVEL})
option(CLSLICE_BENCHMARKS "Build the benchmarks (needs CLBlast)" ${PROJECT_IS_TOP_LEVEL})
option(CLSLICE_TESTS "Build the tests and examples (needs GoogleTest and RapidCheck)" OFF)
option(CLSLICE_WERROR "Treat warnings as errors" OFF)
set(CLSLICE_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  $<$<BOOL:${CLSLICE_WERROR}>:-Werror>)
if(CLSLICE_SANITIZE)
  add_compile_options(-fsanitize=${CLSLICE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CLSLICE_SANITIZE})
endif()

include(cmake/embed.cmake)
include(cmake/sources.cmake)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# OpenCL-CLHPP as the benchmarks, tests and examples use it. The library itself needs only the C headers.
add_library(clslice_clhpp INTERFACE)
target_link_libraries(clslice_clhpp INTERFACE OpenCL::OpenCL)
target_compile_definitions(clslice_clhpp INTERFACE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)

add_subdirectory(src)
if(CLSLICE_COMMAND)
  add_subdirectory(src/cli)
endif()
if(CLSLICE_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(CLSLICE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
