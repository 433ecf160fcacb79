# All that is installed. Nothing in it names the prefix, so the tree can be moved. See docs/reference/installing.md.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clslice")
set(kernel_folder "${CMAKE_INSTALL_DATADIR}/clslice/cl")

add_custom_target(clslice_installed)
add_dependencies(clslice_installed clslice clslice_stand_in)
install(TARGETS clslice EXPORT clslice INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/clslice" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/cl/resumable.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/clslice")
# In a folder that neither linker searches, since it bears libOpenCL's name.
install(TARGETS clslice_stand_in DESTINATION "${CMAKE_INSTALL_LIBDIR}/clslice")
# Apart from the host's headers, which a device's compiler must not find.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/cl/" DESTINATION "${kernel_folder}" FILES_MATCHING PATTERN *.h)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/clslice" RENAME copyright)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/clslice")

foreach(program clslice_command clslice-matmult clslice-frames)
  if(TARGET ${program})
    install(TARGETS ${program})
    add_dependencies(clslice_installed ${program})
  endif()
endforeach()

if(TARGET clslice-compiler)
  install(TARGETS clslice-compiler DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/clslice")
  add_dependencies(clslice_installed clslice-compiler)
endif()

add_subdirectory(../python "${PROJECT_BINARY_DIR}/python")

install(EXPORT clslice NAMESPACE clslice:: FILE clslice-targets.cmake DESTINATION "${package_folder}")
configure_package_config_file(clslice-config.cmake.in clslice-config.cmake
  INSTALL_DESTINATION "${package_folder}" PATH_VARS kernel_folder)
write_basic_package_version_file(clslice-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/clslice-config.cmake"
  "${CMAKE_CURRENT_BINARY_DIR}/clslice-config-version.cmake" DESTINATION "${package_folder}")
# What the package sets, for a project that builds clslice as a part of itself.
set(clslice_KERNEL_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/cl" CACHE INTERNAL "")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH pc_to_data "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_DATADIR}")
configure_file(clslice.pc.in clslice.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/clslice.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(CLSLICE_COMMAND)
  include(completions.cmake)
  include(man_page.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(debian.cmake)
endif()
