find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(clslice_tradeoff STATIC)
clslice_add_folders(clslice_tradeoff tradeoff)
target_include_directories(clslice_tradeoff PUBLIC
  "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(clslice_tradeoff PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)

add_library(clslice_bench STATIC "${PROJECT_SOURCE_DIR}/src/core/text.cpp")
clslice_add_folders(clslice_bench .)
target_include_directories(clslice_bench PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(clslice_bench
  PUBLIC clslice::clslice clslice_clhpp clslice_probe clslice_fmt Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json)
# A distribution's CLBlast needs that distribution's glibc and libstdc++.
if(CLSLICE_PORTABLE_STUBS)
  set_source_files_properties(blas_reference.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(clslice_bench PRIVATE without_clblast/host_reference.cpp)
else()
  find_package(CLBlast REQUIRED)
  target_link_libraries(clslice_bench PRIVATE clblast)
endif()
foreach(kernel arithmetic digest filter long_groups matmult probe)
  clslice_embed(clslice_bench "${PROJECT_SOURCE_DIR}/cl/${kernel}.cl" ${kernel}_source)
endforeach()
foreach(kernel chain mandelbrot)
  clslice_embed(clslice_bench "${PROJECT_SOURCE_DIR}/examples/${kernel}.cl" ${kernel}_source)
endforeach()

foreach(program bench matmult reservation tradeoff worker)
  add_executable(clslice-${program} programs/${program}.cpp)
  target_link_libraries(clslice-${program} PRIVATE clslice_bench CLI11::CLI11)
endforeach()
target_link_libraries(clslice-reservation PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(clslice-worker PRIVATE nlohmann_json::nlohmann_json)
clslice_add_folders(clslice-tradeoff tradeoff/device)
target_link_libraries(clslice-tradeoff PRIVATE clslice_tradeoff ${CMAKE_DL_LIBS})
set_target_properties(clslice-matmult PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

add_executable(clslice-processes programs/processes.cpp)
clslice_add_folders(clslice-processes processes)
target_include_directories(clslice-processes SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(clslice-processes PRIVATE clslice_bench CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(clslice-waits programs/waits.cpp)
clslice_add_folders(clslice-waits waits)
clslice_embed(clslice-waits "${PROJECT_SOURCE_DIR}/cl/waits.cl" waits_source)
target_link_libraries(clslice-waits PRIVATE clslice_bench CLI11::CLI11 nlohmann_json::nlohmann_json)

clslice_compile_quickly(clslice-bench clslice-processes clslice-reservation clslice-waits clslice_tradeoff)
