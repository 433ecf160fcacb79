add_executable(device_tests)
clslice_add_folders(device_tests .)
target_link_libraries(device_tests PRIVATE clslice::clslice clslice_clhpp GTest::gmock_main ${CMAKE_DL_LIBS})

# One process a driver, since loading its compiler takes longer than most tests.
function(clslice_add_device_test driver)
  add_test(NAME device.${driver} COMMAND device_tests --gtest_brief=1)
  set_tests_properties(device.${driver} PROPERTIES TIMEOUT 400
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${driver};${ARGN}")
endfunction()
clslice_add_device_test(pocl)
clslice_add_device_test(rusticl RUSTICL_ENABLE=llvmpipe LP_CL=1)
clslice_add_device_test(oclgrind)
clslice_label_test(device.pocl device_tests sanitize)
