# What every suite gets.

# Test code is compiled for longer than it runs.
add_compile_options(-O0)

# For the helpers in this folder, as "support/NAME.hpp".
include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

# With OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/NAME, a test sees that driver alone. If the driver is not installed it
# sees none, and fails.
set(CLSLICE_TEST_VENDORS "${CMAKE_CURRENT_BINARY_DIR}/vendors" CACHE INTERNAL "")
function(clslice_add_test_vendor name library)
  file(CONFIGURE OUTPUT "${CLSLICE_TEST_VENDORS}/${name}/${name}.icd" CONTENT "${library}\n")
endfunction()
clslice_add_test_vendor(pocl libpocl.so.2)
clslice_add_test_vendor(rusticl libRusticlOpenCL.so.1)
clslice_add_test_vendor(clover libMesaOpenCL.so.1)
clslice_add_test_vendor(oclgrind /usr/lib/oclgrind/liboclgrind-rt-icd.so)

set(CLSLICE_TEST_CACHE "${CMAKE_CURRENT_BINARY_DIR}/cache" CACHE PATH "Where drivers keep what they compile for tests")
set(CLSLICE_TEST_COMPILER "" CACHE FILEPATH "Another build's clslice-compiler, so that this one need not build its own")
if(NOT CLSLICE_TEST_COMPILER AND NOT TARGET clslice-compiler)
  set(CLSLICE_TEST_COMPILER off)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/environment.cmake.in" environment.cmake @ONLY)
set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" APPEND PROPERTY
  TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/environment.cmake")

# clslice_label_test(TEST TARGET LABEL...): tools/test builds TARGET and runs TEST again in the builds that the labels
# name. They are "sanitize" (every sanitizer), "address" (the Address and UB sanitizers only) and "arm".
foreach(label sanitize address arm)
  add_custom_target(${label}_suites)
endforeach()
function(clslice_label_test test target)
  set_property(TEST ${test} APPEND PROPERTY LABELS ${ARGN})
  foreach(label IN LISTS ARGN)
    add_dependencies(${label}_suites ${target})
  endforeach()
endfunction()
