add_test(NAME device_table COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/device_table.sh")
