set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clslice authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_PACKAGE_DESCRIPTION "clslice keeps a GPU usable while it computes. It runs a long OpenCL launch as
a series of short ones, with the same results, so that the display gets its
turn between them. It acts only on programs that link its library, are started
with \"clslice run\", or are chosen with \"clslice enable\".")
# Whatever the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
# Not recommended, which apt would install: a new driver can change the device that other programs pick.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, python3-pyopencl, ocl-icd-opencl-dev, opencl-clhpp-headers")

# CPack's own list of libraries would hold the stand-in, and packages built later would depend on us for libOpenCL.
file(CONFIGURE OUTPUT shlibs CONTENT "libclslice ${PROJECT_VERSION_MAJOR} clslice (>= ${PROJECT_VERSION})\n")
# Compiled files that were left behind would let `import clslice` succeed, with an empty package.
file(CONFIGURE OUTPUT prerm CONTENT "#!/bin/sh\nif command -v py3clean >/dev/null; then\n  py3clean -p clslice\nfi\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_BINARY_DIR}/shlibs" "${CMAKE_CURRENT_BINARY_DIR}/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
