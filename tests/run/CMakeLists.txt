# clslice run, the stand-in library, and what they report. Most tests start real processes.
find_package(nlohmann_json REQUIRED)
set(oclgrind_library "${CMAKE_SYSROOT}/usr/lib/oclgrind/liboclgrind-rt.so")

# A board's driver: Oclgrind's loader-less library, with libmali's name in place of its own, which is as long.
set(board "${CMAKE_CURRENT_BINARY_DIR}/board")
add_custom_command(OUTPUT "${board}/libmali.so.1"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${board}"
  COMMAND env LC_ALL=C sed "s/libOpenCL[.]so/libmali.so.1/" "${oclgrind_library}" > "${board}/libmali.so.1"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink libmali.so.1 "${board}/libOpenCL.so"
  DEPENDS "${oclgrind_library}" VERBATIM)
add_custom_target(board_driver DEPENDS "${board}/libmali.so.1")

# Rockchip's libOpenCL.so.1: it has no functions, and needs libmali.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(empty_shell SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(empty_shell PRIVATE -Wl,--no-as-needed -l:libmali.so.1)
target_link_directories(empty_shell PRIVATE "${board}")
set_target_properties(empty_shell PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY shell
  SKIP_BUILD_RPATH ON)
add_dependencies(empty_shell board_driver)

add_library(old_driver SHARED programs/old_driver.cpp)
target_link_libraries(old_driver PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(old_driver PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(old_driver PROPERTIES CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY .)

# One program, linked in the three ways that programs are.
add_library(subject_code OBJECT programs/subject.cpp)
target_compile_definitions(subject_code PRIVATE CL_TARGET_OPENCL_VERSION=120)
function(clslice_add_subject name library)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE subject_code "${library}" ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY . SKIP_BUILD_RPATH ON)
endfunction()
clslice_add_subject(subject OpenCL::OpenCL)
clslice_add_subject(unversioned_subject "${oclgrind_library}")
clslice_add_subject(board_subject -l:libmali.so.1)
target_link_directories(board_subject PRIVATE "${board}")
add_dependencies(board_subject board_driver)

# What is linked to a driver by its own name, and binds its symbols as it is loaded: a program, and a plug-in.
add_executable(bound_subject programs/bound.cpp)
add_library(bound_plugin MODULE programs/bound.cpp)
foreach(target bound_subject bound_plugin)
  target_link_libraries(${target} PRIVATE old_driver)
  target_link_options(${target} PRIVATE LINKER:-z,now)
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default RUNTIME_OUTPUT_DIRECTORY .
    LIBRARY_OUTPUT_DIRECTORY .)
endforeach()

add_executable(daemon_subject programs/daemon.cpp)
target_link_libraries(daemon_subject PRIVATE OpenCL::OpenCL)
target_compile_definitions(daemon_subject PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(daemon_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

add_executable(crowd programs/crowd.cpp)
target_link_libraries(crowd PRIVATE clslice::clslice clslice_clhpp)
set_target_properties(crowd PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

add_executable(mover programs/mover.cpp)
target_link_libraries(mover PRIVATE clslice_clhpp)
set_target_properties(mover PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

add_executable(run_tests)
clslice_add_folders(run_tests .)
target_include_directories(run_tests PRIVATE ..)
target_link_libraries(run_tests PRIVATE clslice_objects GTest::gmock_main nlohmann_json::nlohmann_json util)
target_compile_definitions(run_tests PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}" CMAKE_PROGRAM="${CMAKE_COMMAND}"
  TEST_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" OCLGRIND_LIBRARY="${oclgrind_library}" LOADER_LIBRARY="${OpenCL_LIBRARY}")
add_dependencies(run_tests clslice_installed crowd mover daemon_subject old_driver subject unversioned_subject
  board_subject bound_subject bound_plugin empty_shell)

add_test(NAME run COMMAND run_tests)
set_tests_properties(run PROPERTIES TIMEOUT 300 ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl")
