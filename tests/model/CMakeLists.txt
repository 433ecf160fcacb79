add_executable(model_tests)
clslice_add_folders(model_tests .)
target_link_libraries(model_tests PRIVATE clslice_sim GTest::gtest_main)

# These take most of the time, and reach no code that the others do not.
set(long_tests Mali.*:Tasks.AnAdmittedSet*:Thinning.AnUneven*)
add_test(NAME model COMMAND model_tests --gtest_filter=-${long_tests})
add_test(NAME model_long COMMAND model_tests --gtest_filter=${long_tests})
set_tests_properties(model model_long PROPERTIES TIMEOUT 300)
clslice_label_test(model model_tests address)

if(TARGET clslice-mali-model)
  add_test(NAME mali_model_report COMMAND clslice-mali-model --json)
  set_tests_properties(mali_model_report PROPERTIES PASS_REGULAR_EXPRESSION "\"simulated\": true.*\"frames_per_second\"")
endif()

clslice_label_test(model model_tests arm)
clslice_label_test(model_long model_tests arm)
