find_package(rapidcheck REQUIRED)

add_executable(pure_tests)
clslice_add_folders(pure_tests .)
target_link_libraries(pure_tests PRIVATE clslice_sim GTest::gtest_main rapidcheck)

add_test(NAME pure COMMAND pure_tests)
set_tests_properties(pure PROPERTIES TIMEOUT 300)
clslice_label_test(pure pure_tests address arm)
