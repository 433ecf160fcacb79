add_executable(device_tests)
clslice_add_folders(device_tests .)
target_link_libraries(device_tests PRIVATE clslice::clslice clslice_clhpp GTest::gmock_main ${CMAKE_DL_LIBS})
target_compile_definitions(device_tests PRIVATE RESUMABLE_HEADER="${PROJECT_SOURCE_DIR}/cl/resumable.h")

# One process for each driver and route, since loading a driver's compiler takes longer than most tests.
function(clslice_add_device_test driver)
  add_test(NAME device.${driver} COMMAND device_tests --gtest_brief=1)
  # The file and not its folder, which a 32-bit loader cannot list under qemu-user.
  set_tests_properties(device.${driver} PROPERTIES TIMEOUT 400
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${driver}/${driver}.icd;${ARGN}")
  if(driver STREQUAL "clover")
    return()
  endif()
  add_test(NAME device.${driver}.prelude COMMAND device_tests --gtest_brief=1
    --gtest_filter=WorkItems.*:Sources.*:Cache.*)
  set_tests_properties(device.${driver}.prelude PROPERTIES TIMEOUT 400
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${driver}/${driver}.icd;CLSLICE_COMPILER=off;${ARGN}")
endfunction()
clslice_add_device_test(pocl)
clslice_add_device_test(rusticl RUSTICL_ENABLE=llvmpipe LP_CL=1)
clslice_add_device_test(oclgrind)
# On llvmpipe, Clover aborts on barriers and atomics. What is its own is how it orders commands.
clslice_add_device_test(clover LP_CL=1 GTEST_FILTER=Order.*:Jobs.Go*:Sources.IdsInHelpers*-*MayWait*)
clslice_label_test(device.pocl device_tests sanitize)
clslice_label_test(device.pocl.prelude device_tests address)
if(CLSLICE_SANITIZE STREQUAL "thread")
  # These vary the kernel and the range, and all use the threads alike.
  set_property(TEST device.pocl APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-WorkItems.*:KernelFeatures.*:BadInput.*)
endif()

# These drivers cannot hold a queue in the usual way. The model of ROCm is in tests/layer/below.
function(clslice_add_pocl_variant name filter)
  add_test(NAME device.${name} COMMAND device_tests --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(device.${name} PROPERTIES TIMEOUT 120
    ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl/pocl.icd;${ARGN}")
endfunction()
# This one would deadlock on opening the gates of clslice's test, so their objects are never released.
clslice_add_pocl_variant(pocl_basic ManyQueues.*OneThread POCL_DEVICES=basic GATE_TEST_IS_KEPT=1)
set(rocm "OPENCL_LAYERS=$<TARGET_FILE:rocm_model>" CLSLICE_PROFILE=amd-rocm)
clslice_add_pocl_variant(rocm_lock ManyQueues.* ${rocm} ROCM_MODEL=lock)
clslice_add_pocl_variant(rocm_pool ManyQueues.* ${rocm} ROCM_MODEL=pool)
clslice_add_pocl_variant(rocm ManyQueues.* ${rocm} ROCM_MODEL=lock,pool)

# The tests that are left out use a later OpenCL themselves.
set(later_tests ArgumentKinds.* KernelFeatures.Images* Routes.AProgramScope* Transfers.*Fill*
  Transfers.WhatCannotRun*)
list(JOIN later_tests : later_tests)
clslice_add_pocl_variant(opencl_1_1 -${later_tests} "OPENCL_LAYERS=$<TARGET_FILE:opencl_1_1>")
set_tests_properties(device.opencl_1_1 PROPERTIES TIMEOUT 400)
add_dependencies(device_tests opencl_1_1 rocm_model)

# An emulated compiler is slow, so only the tests in which the width of size_t matters.
if(CMAKE_CROSSCOMPILING)
  # qemu-user does not redirect the call with which Oclgrind looks for its precompiled headers.
  file(GLOB headers "${CMAKE_FIND_ROOT_PATH}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/oclgrind/*")
  set_property(TEST device.oclgrind APPEND PROPERTY ENVIRONMENT "OCLGRIND_PCH_DIR=${headers}"
    GTEST_FILTER=WorkItems.MatchInOneTwo*:WorkItems.AreRight*:BadInput.Ranges:KernelFeatures.Values*)
  clslice_label_test(device.oclgrind device_tests arm)
endif()
