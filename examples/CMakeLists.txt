add_executable(example-first first.cpp)
target_link_libraries(example-first PRIVATE clslice::clslice clslice_clhpp)

add_test(NAME example.first COMMAND example-first)
set_tests_properties(example.first PROPERTIES TIMEOUT 120)
clslice_label_test(example.first example-first sanitize)

add_test(NAME example.readme COMMAND "${CMAKE_COMMAND}" "-DPAGE=${PROJECT_SOURCE_DIR}/README.md"
  "-DEXAMPLE=${CMAKE_CURRENT_SOURCE_DIR}/first.cpp" -P "${PROJECT_SOURCE_DIR}/tests/support/check_listing.cmake")
