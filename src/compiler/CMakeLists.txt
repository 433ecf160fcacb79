# Clang's own CMake package insists on all of its tools and static libraries, which distributions package apart.
if(NOT CLSLICE_CLANG_ROOT AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB roots /usr/lib/llvm-1[4-9] /usr/lib/llvm1[4-9] /usr/lib64/llvm1[4-9])
  find_path(CLSLICE_CLANG_ROOT include/clang/AST/ASTContext.h PATHS ${roots} ${CMAKE_SYSTEM_PREFIX_PATH} NO_DEFAULT_PATH
    DOC "The installation of Clang 14 to 19 that clslice-compiler is built on")
endif()
if(CLSLICE_CLANG_ROOT)
  set(folders "${CLSLICE_CLANG_ROOT}/lib" "${CLSLICE_CLANG_ROOT}/lib64")
  find_library(clang_library clang-cpp PATHS ${folders} NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  find_library(llvm_library LLVM PATHS ${folders} NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  file(GLOB opencl_header "${CLSLICE_CLANG_ROOT}/lib*/clang/*/include/opencl-c.h")
endif()
if(NOT opencl_header OR NOT (CLSLICE_PORTABLE_STUBS OR (clang_library AND llvm_library)))
  message(STATUS "Clang's libraries were not found, so clslice-compiler is not built")
  return()
endif()

add_executable(clslice-compiler)
clslice_add_folders(clslice-compiler . analysis suspend twin)
add_subdirectory(spirv)
target_include_directories(clslice-compiler SYSTEM PRIVATE "${CLSLICE_CLANG_ROOT}/include")
if(CLSLICE_PORTABLE_STUBS)
  clslice_link_clang_statically(clslice-compiler)
else()
  target_link_libraries(clslice-compiler PRIVATE "${clang_library}" "${llvm_library}")
  # It must share their C++ runtime, since an error code compares by the address of its category.
  get_directory_property(link_options LINK_OPTIONS)
  list(FILTER link_options EXCLUDE REGEX "^-static-lib")
  set_property(TARGET clslice-compiler PROPERTY LINK_OPTIONS ${link_options})
endif()
target_link_libraries(clslice-compiler PRIVATE clslice_facts)
set_target_properties(clslice-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/clslice"
  INSTALL_RPATH_USE_LINK_PATH ON)

# Its time is spent inside Clang. Clang's inline allocators, if sanitized, would disagree with those in its library.
clslice_compile_quickly(clslice-compiler)
target_compile_options(clslice-compiler PRIVATE -fno-sanitize=all)
target_compile_options(clslice_facts PRIVATE -fno-sanitize=all)
target_link_options(clslice-compiler PRIVATE -fno-sanitize=all)

# With Clang's two OpenCL headers inside it, it needs nothing but the libraries when it runs.
list(GET opencl_header 0 opencl_header)
cmake_path(GET opencl_header PARENT_PATH resources)
clslice_embed(clslice-compiler "${resources}/opencl-c.h" opencl_c)
clslice_embed(clslice-compiler "${resources}/opencl-c-base.h" opencl_c_base)
