# Real programs give the same results when sliced. This is the quick part; `tools/test proof` runs all of it.
if(NOT CLSLICE_BENCHMARKS)
  return()
endif()
find_package(CLBlast REQUIRED)

add_executable(blas_subject blas_subject.cpp)
target_link_libraries(blas_subject PRIVATE clblast OpenCL::OpenCL)
target_compile_definitions(blas_subject PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(blas_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_dependencies(blas_subject clslice_command)

add_test(NAME proof COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/proof.sh" "${PROJECT_BINARY_DIR}" quick)
set_tests_properties(proof PROPERTIES TIMEOUT 300)
