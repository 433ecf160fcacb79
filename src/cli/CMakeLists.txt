find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(clslice_command)
clslice_add_folders(clslice_command . doctor enable explain qualify run tune)
target_link_libraries(clslice_command PRIVATE clslice_objects clslice_probe CLI11::CLI11
  nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
foreach(name qualify shared_writes spin)
  clslice_embed(clslice_command "${PROJECT_SOURCE_DIR}/cl/${name}.cl" ${name})
endforeach()
target_compile_definitions(clslice_command PRIVATE CLSLICE_VERSION="${PROJECT_VERSION}"
  CLSLICE_BIN_TO_LIB="${bin_to_lib}" CLSLICE_SONAME="$<TARGET_SONAME_FILE_NAME:clslice>")
add_dependencies(clslice_command clslice_stand_in)
set_target_properties(clslice_command PROPERTIES OUTPUT_NAME clslice)
