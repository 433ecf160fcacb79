# A short seeded run. `tools/test fuzz` is the long one.
add_executable(clslice-fuzz "${PROJECT_SOURCE_DIR}/src/cli/enable/desktop_entry.cpp"
  "${PROJECT_SOURCE_DIR}/src/cli/enable/wrapping.cpp" "${PROJECT_SOURCE_DIR}/src/cli/log_line.cpp")
clslice_add_folders(clslice-fuzz .)
target_link_libraries(clslice-fuzz PRIVATE clslice_objects)

add_test(NAME fuzz COMMAND clslice-fuzz inputs=500)
set_tests_properties(fuzz PROPERTIES TIMEOUT 300)
