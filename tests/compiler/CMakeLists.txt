if(NOT TARGET clslice-compiler)
  return()
endif()

add_executable(compiler_tests)
clslice_add_folders(compiler_tests .)
target_link_libraries(compiler_tests PRIVATE clslice_facts clslice_clhpp GTest::gmock_main)
target_compile_definitions(compiler_tests PRIVATE COMPILER_PATH="$<TARGET_FILE:clslice-compiler>"
  KERNEL_FOLDER="${PROJECT_SOURCE_DIR}/cl")
add_dependencies(compiler_tests clslice-compiler)

add_test(NAME compiler COMMAND compiler_tests --gtest_brief=1 --gtest_filter=-TwinRuns.*)
set_tests_properties(compiler PROPERTIES TIMEOUT 200)

function(clslice_add_twin_test driver)
  add_test(NAME compiler.${driver} COMMAND compiler_tests --gtest_brief=1 --gtest_filter=TwinRuns.*)
  set_tests_properties(compiler.${driver} PROPERTIES TIMEOUT 200
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${driver}/${driver}.icd;${ARGN}")
endfunction()
clslice_add_twin_test(pocl)
clslice_add_twin_test(rusticl RUSTICL_ENABLE=llvmpipe LP_CL=1)
clslice_add_twin_test(oclgrind)
