# The package as `cmake --install` leaves it, on Debian's PyOpenCL. `tools/test python` does the same for wheels.
add_test(NAME python COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/installed.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(python PROPERTIES TIMEOUT 300 ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl")
