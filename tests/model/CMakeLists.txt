add_executable(model_tests)
clslice_add_folders(model_tests .)
target_link_libraries(model_tests PRIVATE clslice_sim GTest::gtest_main)

# The Mali scenarios take most of the time, and reach no code that the others do not.
add_test(NAME model COMMAND model_tests --gtest_filter=-Mali.*)
add_test(NAME mali_model COMMAND model_tests --gtest_filter=Mali.*)
set_tests_properties(model mali_model PROPERTIES TIMEOUT 300)
clslice_label_test(model model_tests address)

if(TARGET clslice-mali-model)
  add_test(NAME mali_model_report COMMAND clslice-mali-model --json)
  set_tests_properties(mali_model_report PROPERTIES PASS_REGULAR_EXPRESSION "\"simulated\": true.*\"frames_per_second\"")
endif()
