# CPack runs this on the staged files. Its own search would require Clang's libraries, which the package only
# recommends: without them the compiler does not start, and the prelude serves.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(staged "${CPACK_TEMPORARY_DIRECTORY}")
file(GLOB_RECURSE files RELATIVE "${staged}" "${staged}/*")
set(required "")
set(recommended "")
foreach(file IN LISTS files)
  file(READ "${staged}/${file}" magic LIMIT 4 HEX)
  if(NOT magic STREQUAL "7f454c46" OR IS_SYMLINK "${staged}/${file}")
    continue()
  elseif(file MATCHES "/clslice-compiler$")
    list(APPEND recommended "./${file}")
  else()
    list(APPEND required "./${file}")
  endif()
endforeach()

# dpkg-shlibdeps needs the first to run at all, and the second to tell which libraries are the package's own.
file(WRITE "${staged}/debian/control" "")
file(MAKE_DIRECTORY "${staged}/DEBIAN")
execute_process(COMMAND dpkg-shlibdeps --ignore-missing-info -O -dDepends ${required} -dRecommends ${recommended}
  WORKING_DIRECTORY "${staged}" RESULT_VARIABLE status OUTPUT_VARIABLE fields ERROR_VARIABLE complaints)
file(REMOVE_RECURSE "${staged}/debian" "${staged}/DEBIAN")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "dpkg-shlibdeps, from the package dpkg-dev, failed: ${status}\n${complaints}")
endif()

foreach(field Depends Recommends)
  if(fields MATCHES "shlibs:${field}=([^\n]*)")
    string(TOUPPER "${field}" field)
    set(CPACK_DEBIAN_PACKAGE_${field} "${CMAKE_MATCH_1}")
  endif()
endforeach()
