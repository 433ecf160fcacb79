# lib/clslice/libOpenCL.so.1 and libOpenCL.so. They have a folder to themselves, for LD_LIBRARY_PATH.
add_library(clslice_stand_in SHARED ../platform/descriptor.cpp ../platform/guest_output.cpp
  ../platform/library_symbols.cpp ../platform/opencl_libraries.cpp ../platform/user_folders.cpp
  ../platform/warning_log.cpp)
clslice_add_folders(clslice_stand_in .)
target_include_directories(clslice_stand_in PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(clslice_stand_in SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clslice_stand_in PRIVATE
  $<TARGET_PROPERTY:clslice_objects,INTERFACE_COMPILE_DEFINITIONS> CLSLICE_SONAME="$<TARGET_SONAME_FILE_NAME:clslice>")
target_compile_options(clslice_stand_in PRIVATE -Wno-deprecated-declarations)
target_link_libraries(clslice_stand_in PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(clslice_stand_in clslice)

file(STRINGS entries.def entries REGEX "^ENTRY")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS entries.def)
set(script "CLSLICE {\n  global: clslice_stand_in; clslice_spare_*;\n  local: *;\n")
set(previous "")
foreach(entry IN LISTS entries)
  string(REGEX MATCH "\\(([A-Za-z0-9]+),.*\"(.*)\"" _ "${entry}")
  if(NOT CMAKE_MATCH_2 STREQUAL previous)
    set(previous "${CMAKE_MATCH_2}")
    string(APPEND script "};\nOPENCL_${previous} {\n")
  endif()
  string(APPEND script "  ${CMAKE_MATCH_1};\n")
endforeach()
set(map "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${map}" CONTENT "${script}};\n")

# The driver and the layer stay loaded once started, so this must outlive a dlclose too.
target_link_options(clslice_stand_in PRIVATE "LINKER:--version-script=${map},-Bsymbolic,-z,nodelete")
# vendor_functions.cpp edits this kind of hash table. The older kind has no Bloom filter, and would slow the look-up of
# every symbol of every library that the program loads, which comes to 10 ms for a driver that contains LLVM.
target_link_options(clslice_stand_in PRIVATE "LINKER:--hash-style=gnu")
set_target_properties(clslice_stand_in PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1 LINK_DEPENDS "${map}"
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/clslice")
