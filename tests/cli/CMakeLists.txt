find_package(nlohmann_json REQUIRED)

add_library(rude_driver MODULE drivers/rude_driver.cpp)
foreach(layer faulty_device gpu_type panfrost_names queue_copies)
  add_library(${layer} MODULE drivers/${layer}.cpp)
  target_include_directories(${layer} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
endforeach()

add_executable(lister programs/lister.cpp)
target_link_libraries(lister PRIVATE OpenCL::OpenCL)
target_compile_definitions(lister PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(lister PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

add_executable(cli_tests "${PROJECT_SOURCE_DIR}/src/cli/enable/desktop_entry.cpp"
  "${PROJECT_SOURCE_DIR}/src/cli/enable/wrapping.cpp" "${PROJECT_SOURCE_DIR}/src/cli/qualify/findings.cpp")
clslice_add_folders(cli_tests .)
target_link_libraries(cli_tests PRIVATE clslice_facts GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE CLSLICE_PROGRAM="$<TARGET_FILE:clslice_command>"
  RUDE_DRIVER="$<TARGET_FILE:rude_driver>" QUEUE_COPIES="$<TARGET_FILE:queue_copies>"
  FAULTY_DEVICE="$<TARGET_FILE:faulty_device>" PANFROST_NAMES="$<TARGET_FILE:panfrost_names>"
  GPU_TYPE="$<TARGET_FILE:gpu_type>" LISTER="$<TARGET_FILE:lister>" SUBJECT="$<TARGET_FILE:subject>"
  BUILD_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(cli_tests clslice_command faulty_device gpu_type lister panfrost_names queue_copies rude_driver subject)

if(TARGET clslice-compiler)
  add_dependencies(cli_tests clslice-compiler)
else()
  set(filter --gtest_filter=-Explain.*:DoctorOnTheCompiler.*:Qualify.*)
endif()
add_test(NAME cli COMMAND cli_tests ${filter})
# tune compares the device's clock with the host's, which another suite on the same cores would upset.
set_tests_properties(cli PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
