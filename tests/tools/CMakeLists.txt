add_test(NAME device_table COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/device_table.sh")
add_test(NAME check_docs COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_docs.sh")
