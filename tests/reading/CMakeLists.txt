add_executable(reading_tests)
clslice_add_folders(reading_tests .)
target_link_libraries(reading_tests PRIVATE clslice_objects GTest::gmock_main)

add_test(NAME reading COMMAND reading_tests --gtest_filter=-OnDriver.*)
set_tests_properties(reading PROPERTIES TIMEOUT 120)
clslice_label_test(reading reading_tests sanitize)

function(clslice_add_reading_test driver)
  add_test(NAME reading.${driver} COMMAND reading_tests --gtest_filter=OnDriver.*)
  set_tests_properties(reading.${driver} PROPERTIES TIMEOUT 120
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${driver}/${driver}.icd;${ARGN}")
endfunction()
clslice_add_reading_test(pocl)
clslice_add_reading_test(oclgrind)
clslice_add_reading_test(rusticl RUSTICL_ENABLE=llvmpipe LP_CL=1)
clslice_add_reading_test(clover LP_CL=1)
