add_executable(platform_tests)
clslice_add_folders(platform_tests .)
target_link_libraries(platform_tests PRIVATE clslice_objects clslice_probe GTest::gmock_main)
target_compile_definitions(platform_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

add_test(NAME platform COMMAND platform_tests)
set_tests_properties(platform PROPERTIES TIMEOUT 300)
clslice_label_test(platform platform_tests address)
