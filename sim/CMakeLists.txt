add_library(clslice_sim STATIC)
clslice_add_folders(clslice_sim . mali)
target_include_directories(clslice_sim PUBLIC "${PROJECT_SOURCE_DIR}")
# The archive takes in the library's objects, so whatever links it has the engine too.
target_link_libraries(clslice_sim PUBLIC clslice_objects)

if(CLSLICE_BENCHMARKS)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  add_executable(clslice-mali-model programs/mali_model.cpp programs/mali_tradeoff.cpp
    "${PROJECT_SOURCE_DIR}/src/cli/output.cpp")
  target_link_libraries(clslice-mali-model PRIVATE clslice_sim clslice_tradeoff CLI11::CLI11 nlohmann_json::nlohmann_json)
  clslice_compile_quickly(clslice-mali-model)
endif()
