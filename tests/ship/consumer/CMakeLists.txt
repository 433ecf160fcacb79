# A user's project. It fetches clslice if REPOSITORY is set, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(clslice GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
  FetchContent_MakeAvailable(clslice)
else()
  find_package(clslice 0.1 REQUIRED)
endif()
find_package(OpenCL REQUIRED)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE clslice::clslice OpenCL::OpenCL)
target_compile_definitions(consumer PRIVATE KERNEL_HEADERS="${clslice_KERNEL_INCLUDE_DIR}")
