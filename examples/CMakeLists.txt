add_executable(example-first first.cpp)
target_link_libraries(example-first PRIVATE clslice::clslice clslice_clhpp)

add_test(NAME example.first COMMAND example-first)
set_tests_properties(example.first PROPERTIES TIMEOUT 120)
clslice_label_test(example.first example-first sanitize)

add_test(NAME example.readme COMMAND "${CMAKE_COMMAND}" "-DPAGE=${PROJECT_SOURCE_DIR}/README.md"
  "-DEXAMPLE=${CMAKE_CURRENT_SOURCE_DIR}/first.cpp" -P "${PROJECT_SOURCE_DIR}/tests/support/check_listing.cmake")

add_executable(example-periodic_tasks periodic_tasks.cpp)
target_link_libraries(example-periodic_tasks PRIVATE clslice::clslice clslice_clhpp)
add_test(NAME example.periodic_tasks COMMAND example-periodic_tasks 0.5)
set_tests_properties(example.periodic_tasks PROPERTIES TIMEOUT 120 PASS_REGULAR_EXPRESSION "Utilisation.*Whole.*missed")

if(TARGET clslice-frames)
  add_executable(example-frame_loop frame_loop.cpp)
  target_compile_definitions(example-frame_loop PRIVATE EGL_NO_X11 MESA_EGL_NO_X11_HEADERS)
  target_link_libraries(example-frame_loop PRIVATE clslice::clslice clslice_clhpp "${EGL_LIBRARY}" "${GLES2_LIBRARY}")
  add_test(NAME example.frame_loop COMMAND example-frame_loop)
  set_tests_properties(example.frame_loop PROPERTIES TIMEOUT 120 ENVIRONMENT EGL_PLATFORM=surfaceless)
endif()

add_executable(example-resumable resumable.cpp)
target_link_libraries(example-resumable PRIVATE clslice::clslice clslice_clhpp)
foreach(kernel chain mandelbrot)
  clslice_embed(example-resumable "${CMAKE_CURRENT_SOURCE_DIR}/${kernel}.cl" ${kernel}_source)
endforeach()
add_test(NAME example.resumable COMMAND example-resumable)
set_tests_properties(example.resumable PROPERTIES TIMEOUT 120)

add_executable(example-worker worker.cpp)
target_link_libraries(example-worker PRIVATE clslice::clslice clslice_clhpp)
add_test(NAME example.worker COMMAND example-worker)
set_tests_properties(example.worker PROPERTIES TIMEOUT 120 PASS_REGULAR_EXPRESSION "^40000 numbers")
add_test(NAME example.worker_page COMMAND "${CMAKE_COMMAND}" "-DPAGE=${PROJECT_SOURCE_DIR}/docs/reference/worker.md"
  "-DEXAMPLE=${CMAKE_CURRENT_SOURCE_DIR}/worker.cpp" -P "${PROJECT_SOURCE_DIR}/tests/support/check_listing.cmake")

add_executable(example-pipeline pipeline.cpp)
target_link_libraries(example-pipeline PRIVATE clslice::clslice clslice_clhpp)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_executable(example-pipeline_c pipeline.c)
target_link_libraries(example-pipeline_c PRIVATE clslice::clslice OpenCL::OpenCL)
add_test(NAME example.pipelines COMMAND "${PROJECT_SOURCE_DIR}/tests/capi/pipelines.sh"
  "$<TARGET_FILE:example-pipeline>" "$<TARGET_FILE:example-pipeline_c>")
set_tests_properties(example.pipelines PROPERTIES TIMEOUT 120 ENVIRONMENT "OCL_ICD_VENDORS=${CLSLICE_TEST_VENDORS}/pocl")
