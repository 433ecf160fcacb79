if(NOT CLSLICE_BENCHMARKS)
  return()
endif()
find_package(nlohmann_json REQUIRED)

add_executable(bench_tests frame_waits_test.cpp measurement_test.cpp programs_test.cpp tradeoff_test.cpp
  processes_test.cpp waits_test.cpp "${PROJECT_SOURCE_DIR}/bench/processes/slice_log.cpp")
target_link_libraries(bench_tests PRIVATE clslice_bench clslice_tradeoff GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(bench_tests PRIVATE
  MATMULT_PROGRAM="$<TARGET_FILE:clslice-matmult>" BENCH_PROGRAM="$<TARGET_FILE:clslice-bench>"
  TRADEOFF_PROGRAM="$<TARGET_FILE:clslice-tradeoff>" PROCESSES_PROGRAM="$<TARGET_FILE:clslice-processes>"
  WAITS_PROGRAM="$<TARGET_FILE:clslice-waits>")
add_dependencies(bench_tests clslice-matmult clslice-bench clslice-tradeoff clslice-processes clslice-waits)

# One process for all of them, so that CLBlast is compiled as few times as possible.
add_test(NAME bench COMMAND bench_tests)
set_tests_properties(bench PROPERTIES TIMEOUT 300)

add_test(NAME bench.worker COMMAND clslice-worker --tasks 2000 --repeats 1 --json)
set_tests_properties(bench.worker PROPERTIES TIMEOUT 120 PASS_REGULAR_EXPRESSION "\"speedup\".*\"verified\": true")
