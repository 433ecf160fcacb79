find_package(CLBlast REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(clslice_bench STATIC "${PROJECT_SOURCE_DIR}/src/core/text.cpp")
clslice_add_folders(clslice_bench .)
target_include_directories(clslice_bench PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(clslice_bench
  PUBLIC clslice::clslice clslice_clhpp clslice_probe clslice_fmt Threads::Threads
  PRIVATE clblast nlohmann_json::nlohmann_json)
foreach(kernel arithmetic digest matmult probe)
  clslice_embed(clslice_bench "${PROJECT_SOURCE_DIR}/cl/${kernel}.cl" ${kernel}_source)
endforeach()

foreach(program bench matmult reservation)
  add_executable(clslice-${program} programs/${program}.cpp)
  target_link_libraries(clslice-${program} PRIVATE clslice_bench CLI11::CLI11)
endforeach()
target_link_libraries(clslice-reservation PRIVATE nlohmann_json::nlohmann_json)
