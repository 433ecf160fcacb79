foreach(layer layer_below opencl_1_1 rocm_model)
  add_library(${layer} MODULE below/${layer}.cpp)
  target_link_libraries(${layer} PRIVATE OpenCL::OpenCL)
  set_target_properties(${layer} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/tests")
endforeach()

add_executable(layer_tests)
clslice_add_folders(layer_tests .)
target_link_libraries(layer_tests PRIVATE clslice::clslice clslice_clhpp GTest::gtest ${CMAKE_DL_LIBS})
add_dependencies(layer_tests layer_below opencl_1_1 rocm_model)

# clslice_add_layer_test(NAME VENDOR FILTER [VARIABLE=VALUE...])
function(clslice_add_layer_test name vendor filter)
  add_test(NAME ${name} COMMAND layer_tests --gtest_filter=${filter})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/${vendor}" "OPENCL_LAYERS=$<TARGET_FILE:layer_below>" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

clslice_add_layer_test(layer_pocl pocl *)
clslice_label_test(layer_pocl layer_tests sanitize)
clslice_add_layer_test(layer_arbiter pocl OverlongSlices.* CLSLICE_ARBITER=on)
set(gate_limit "CLSLICE_PROFILE=${CMAKE_CURRENT_SOURCE_DIR}/gate_limit.toml" MOST_GATES=4)
clslice_add_layer_test(layer_gate_limit pocl GateLimit.*:Streams.*:ManyQueues.* ${gate_limit})
clslice_label_test(layer_gate_limit layer_tests sanitize)
clslice_add_layer_test(layer_rusticl rusticl Behaviour.*:Streams.* RUSTICL_ENABLE=llvmpipe LP_CL=1)
# What the Behaviour tests expect is what a program gets without clslice.
clslice_add_layer_test(layer_absent pocl Behaviour.*:*Transfers.*:Ordering.*:ManyQueues.* WITHOUT_CLSLICE=1)

# These drivers cannot hold a queue in the usual way. The cache is off, since it may say that the same driver can.
# Even without clslice, PoCL 3.1's basic device deadlocks when a user event that a command waits for is set.
clslice_add_layer_test(layer_pocl_basic pocl Ordering.*:ManyQueues.*OneThread-*UserEvent* POCL_DEVICES=basic
  GATES_FAIL=1 CLSLICE_CACHE=off)
set(rocm "OPENCL_LAYERS=$<TARGET_FILE:rocm_model>" CLSLICE_PROFILE=amd-rocm CLSLICE_CACHE=off)
clslice_add_layer_test(layer_rocm_lock pocl Ordering.*:ManyQueues.* ${rocm} ROCM_MODEL=lock)
clslice_add_layer_test(layer_rocm_pool pocl Ordering.*:ManyQueues.* ${rocm} ROCM_MODEL=pool GATES_FAIL=1)
clslice_add_layer_test(layer_rocm pocl Ordering.*:ManyQueues.* ${rocm} ROCM_MODEL=lock,pool GATES_FAIL=1)
clslice_add_layer_test(layer_rocm_absent pocl RocmModel.*:ManyQueues.* ${rocm} ROCM_MODEL=lock,pool WITHOUT_CLSLICE=1)

# The tests that are left out use a later OpenCL themselves, most often to fill a buffer or to make an image.
set(later_tests
  Behaviour.LaunchesKeep* Behaviour.EnqueueReturns* Behaviour.Wrong* Behaviour.AnOutOfOrder* Behaviour.QueuesOfTwo*
  Behaviour.ASubBuffer* Behaviour.TheEventIsTheTransfers Behaviour.*LargeTransfer* BufferTransfers.Fill
  BufferTransfers.OneOfExactly* BufferTransfers.ThoseOfAnExempt* Extensions.* Failures.AfterAFailedFlush* LocalSizes.*
  Gates.*LargeTransfers* Gates.OneIsMadeForACommand* Gates.*ListOfObjects ImageTransfers.* Memory.*
  Ordering.CommandsThat* Ordering.AMarker* Ordering.*StandBehind* Origins.*Linked* Origins.Spirv* OverlongSlices.*
  PriorityHints.* SharedMemory.* Streams.ABlocked* Streams.AnyMix*)
list(JOIN later_tests : later_tests)
clslice_add_layer_test(layer_opencl_1_1 pocl -${later_tests}
  "OPENCL_LAYERS=$<TARGET_FILE:layer_below>:$<TARGET_FILE:opencl_1_1>")

# Under qemu-user. This stays last, since it takes in every test above.
if(CMAKE_CROSSCOMPILING)
  # An emulated PoCL takes 10 s or more over each new program, so "arm" has only tests that share the fixture's.
  clslice_add_layer_test(layer_emulated pocl Behaviour.*:Failures.*:Streams.*:SharedMemory.*-*MayBeReleased*)
  get_directory_property(tests TESTS)
  list(FILTER tests EXCLUDE REGEX rusticl)
  # The file and not its folder, which a 32-bit loader cannot list there.
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl/pocl.icd")
  set_tests_properties(${tests} PROPERTIES TIMEOUT 1800 LABELS arm_full)
  clslice_label_test(layer_emulated layer_tests arm)

  # A death test executes argv[0] again, which this machine can do only if that is a script that starts the emulator.
  set(script "${CMAKE_CURRENT_BINARY_DIR}/emulated_layer_tests")
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  file(GENERATE OUTPUT "${script}"
    CONTENT "#!/bin/sh\nexec '${emulator}' -0 \"$0\" '$<TARGET_FILE:layer_tests>' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set_property(TARGET layer_tests APPEND PROPERTY CROSSCOMPILING_EMULATOR -0 "${script}")
endif()
