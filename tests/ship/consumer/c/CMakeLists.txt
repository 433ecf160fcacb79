# A user's project that has no C++ in it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

find_package(clslice 0.1 REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE clslice::clslice OpenCL::OpenCL)
