# A short seeded run. `tools/test soak` is the long one.
add_executable(clslice-soak)
clslice_add_folders(clslice-soak .)
target_link_libraries(clslice-soak PRIVATE clslice_objects)

add_test(NAME soak COMMAND clslice-soak launches=1000 sweeps=3)
add_test(NAME soak.suspended COMMAND clslice-soak launches=300 sweeps=2)
set(on_pocl "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl")
set_tests_properties(soak PROPERTIES TIMEOUT 300 ENVIRONMENT "${on_pocl}")
set_tests_properties(soak.suspended PROPERTIES TIMEOUT 300
  ENVIRONMENT "${on_pocl};CLSLICE_SUSPEND=always;CLSLICE_MAX_FUEL=20")
