# Everything, with internal symbols in reach. The shared library is made of it, and the tests link it directly.
add_library(clslice_objects OBJECT)
clslice_add_folders(clslice_objects api arbiter capi command core driver facts intake layer platform policy program
  reading report scheduler sizing slicing verify)
target_include_directories(clslice_objects PUBLIC "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(clslice_objects PUBLIC OpenCL::OpenCL clslice_fmt Threads::Threads ${CMAKE_DL_LIBS})
# The newest declarations, to know every entry point. Which of them are called is decided per device.
target_compile_definitions(clslice_objects PUBLIC CL_TARGET_OPENCL_VERSION=300 _FILE_OFFSET_BITS=64
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_2_APIS)
# For finding clslice-compiler wherever the installed tree is moved.
file(RELATIVE_PATH lib_to_libexec "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}")
file(RELATIVE_PATH bin_to_libexec "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}")
target_compile_definitions(clslice_objects PRIVATE CLSLICE_LIB_TO_LIBEXEC="${lib_to_libexec}"
  CLSLICE_BIN_TO_LIBEXEC="${bin_to_libexec}" CLSLICE_VERSION="${PROJECT_VERSION}")
foreach(name prelude epilogue resuming suspending self_test)
  clslice_embed(clslice_objects "${PROJECT_SOURCE_DIR}/cl/${name}.cl" ${name})
endforeach()
clslice_embed(clslice_objects "${PROJECT_SOURCE_DIR}/cl/resumable.h" resumable)
clslice_embed_all(clslice_objects "${PROJECT_SOURCE_DIR}/platforms/*.toml" profiles)
# As headers only, so that the library brings no second one into its host.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
target_include_directories(clslice_objects SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
find_package(nlohmann_json REQUIRED)
target_link_libraries(clslice_objects PRIVATE nlohmann_json::nlohmann_json)

add_library(clslice SHARED)
add_library(clslice::clslice ALIAS clslice)
target_link_libraries(clslice PRIVATE clslice_objects)
target_include_directories(clslice PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(clslice PUBLIC cxx_std_17)
# It stays loaded, since its threads outlive a dlclose of the loader that opened it as a layer.
target_link_options(clslice PRIVATE "LINKER:-z,nodelete"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(clslice PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# What clslice-compiler shares with the library, with no OpenCL in it.
add_library(clslice_facts STATIC EXCLUDE_FROM_ALL core/fields.cpp core/text.cpp slicing/geometry.cpp
  slicing/sampling.cpp)
clslice_add_folders(clslice_facts facts)
target_include_directories(clslice_facts PUBLIC "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(clslice_facts PUBLIC clslice_fmt)
