# Short seeded runs. `tools/test suspension` is the long one.
if(NOT TARGET clslice-compiler)
  return()
endif()

add_executable(clslice-suspension)
clslice_add_folders(clslice-suspension .)
target_link_libraries(clslice-suspension PRIVATE clslice::clslice clslice_facts clslice_clhpp)
add_dependencies(clslice-suspension clslice-compiler)

# Each driver has seeds of its own, so that together they cover more.
function(clslice_add_suspension_test name driver arguments)
  add_test(NAME suspension.${name} COMMAND clslice-suspension ${arguments})
  set_tests_properties(suspension.${name} PROPERTIES TIMEOUT 400
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${driver}/${driver}.icd;${ARGN}")
endfunction()
clslice_add_suspension_test(pocl pocl "seed=100;count=8")
clslice_add_suspension_test(rusticl rusticl "seed=200;count=12" RUSTICL_ENABLE=llvmpipe LP_CL=1)
clslice_add_suspension_test(oclgrind oclgrind "seed=300;count=20" OCLGRIND_DATA_RACES=1)
clslice_add_suspension_test(oclgrind.linked oclgrind "seed=400;count=3;linked=1" OCLGRIND_DATA_RACES=1)
# Oclgrind's reports leave the exit status alone. Each names its kernel or its work-group on an indented line.
set_tests_properties(suspension.oclgrind suspension.oclgrind.linked PROPERTIES
  FAIL_REGULAR_EXPRESSION "\t(Kernel|Entity):;OCLGRIND FATAL ERROR")
