# The package of this build, used from outside it. This is the quick part; `tools/test ship` runs all of it.
if(NOT CLSLICE_BENCHMARKS OR NOT CLSLICE_COMMAND)
  return()
endif()
add_test(NAME ship COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/ship.sh" --build "${PROJECT_BINARY_DIR}")
set_tests_properties(ship PROPERTIES TIMEOUT 300 ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl")
