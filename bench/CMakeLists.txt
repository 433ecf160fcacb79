find_package(CLBlast REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(clslice_bench STATIC
  arithmetic.cpp
  blas_reference.cpp
  calibration.cpp
  frame_waits.cpp
  interrupt.cpp
  json_report.cpp
  launcher.cpp
  matmult.cpp
  measurement.cpp
  probe.cpp
  program_shell.cpp
  rig.cpp
  targets.cpp
  text_report.cpp
  tiling.cpp
  transfer.cpp)
target_include_directories(clslice_bench PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(clslice_bench
  PUBLIC clslice::clslice clslice_clhpp fmt::fmt Threads::Threads
  PRIVATE clblast nlohmann_json::nlohmann_json)
foreach(kernel arithmetic matmult probe)
  clslice_embed(clslice_bench "${PROJECT_SOURCE_DIR}/cl/${kernel}.cl" ${kernel}_source)
endforeach()

foreach(program bench matmult)
  add_executable(clslice-${program} ${program}_main.cpp)
  target_link_libraries(clslice-${program} PRIVATE clslice_bench CLI11::CLI11)
endforeach()
