# The package finds the library through its file library_path, which holds a path relative to the package.
set(CLSLICE_PYTHON_DIR "" CACHE STRING "Where to install the Python package, if not where python3 looks in the prefix")

file(GLOB files CONFIGURE_DEPENDS clslice/*.py clslice/py.typed)

# For PYTHONPATH=build/python.
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  configure_file("${file}" "clslice/${name}" COPYONLY)
endforeach()
file(GENERATE OUTPUT clslice/library_path CONTENT "../../lib/$<TARGET_SONAME_FILE_NAME:clslice>\n")

# install.cmake may choose another folder, but only one that is as deep in the prefix as this.
set(folder lib/python3/dist-packages)
if(CLSLICE_PYTHON_DIR)
  set(folder "${CLSLICE_PYTHON_DIR}")
endif()
cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE OUTPUT_VARIABLE full_folder)
file(RELATIVE_PATH package_to_lib "${full_folder}/clslice" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(GENERATE OUTPUT installed/library_path CONTENT "${package_to_lib}/$<TARGET_SONAME_FILE_NAME:clslice>\n")
list(APPEND files "${CMAKE_CURRENT_BINARY_DIR}/installed/library_path")

configure_file(install.cmake.in install.cmake @ONLY)
install(SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/install.cmake")
