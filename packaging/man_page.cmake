# The page's options are read from the option table's source, since a cross build cannot run the command to ask it.
# tests/ship compares the result with the command's own help.
set(table "${PROJECT_SOURCE_DIR}/src/core/option_table.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
file(READ "${table}" rest)
string(REGEX REPLACE "\"[ \n]+\"" "" rest "${rest}") # Joins adjacent literals.

set(literal "[ \n]*\"([^\"]*)\"")
set(option_list "")
while(rest MATCHES "declare<&Options::[^(]*\\(${literal},${literal},${literal}(.*)")
  set(rest "${CMAKE_MATCH_4}")
  string(REPLACE "_" "\\-" flag "${CMAKE_MATCH_1}")
  string(TOUPPER "${CMAKE_MATCH_1}" variable)
  string(APPEND option_list
    ".TP\n\\fB\\-\\-${flag}\\fP \\fI${CMAKE_MATCH_2}\\fP, \\fBCLSLICE_${variable}\\fP\n${CMAKE_MATCH_3}.\n")
endwhile()
string(STRIP "${option_list}" option_list)

configure_file(clslice.1.in clslice.1 @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/clslice.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
