add_executable(model_tests)
clslice_add_folders(model_tests .)
target_link_libraries(model_tests PRIVATE clslice_sim GTest::gtest_main)

add_test(NAME model COMMAND model_tests)
set_tests_properties(model PROPERTIES TIMEOUT 300)
clslice_label_test(model model_tests address)
