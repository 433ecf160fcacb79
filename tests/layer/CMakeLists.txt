add_library(layer_below MODULE below/layer_below.cpp)
target_link_libraries(layer_below PRIVATE OpenCL::OpenCL)
set_target_properties(layer_below PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/tests")

add_executable(layer_tests)
clslice_add_folders(layer_tests .)
target_link_libraries(layer_tests PRIVATE clslice::clslice clslice_clhpp GTest::gtest ${CMAKE_DL_LIBS})
add_dependencies(layer_tests layer_below)

# clslice_add_layer_test(NAME VENDOR FILTER [VARIABLE=VALUE...])
function(clslice_add_layer_test name vendor filter)
  add_test(NAME ${name} COMMAND layer_tests --gtest_filter=${filter})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${vendor}" "OPENCL_LAYERS=$<TARGET_FILE:layer_below>" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

clslice_add_layer_test(layer_pocl pocl *)
clslice_label_test(layer_pocl layer_tests sanitize)
clslice_add_layer_test(layer_rusticl rusticl Behaviour.*:Streams.* RUSTICL_ENABLE=llvmpipe LP_CL=1)
# What the Behaviour tests expect is what a program gets without clslice.
clslice_add_layer_test(layer_absent pocl Behaviour.* WITHOUT_CLSLICE=1)
