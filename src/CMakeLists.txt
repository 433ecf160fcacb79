# Everything, with internal symbols in reach. The shared library is made of it, and the tests link it directly.
add_library(clslice_objects OBJECT
  api/dispatcher.cpp api/job.cpp api/kernel_registry.cpp api/setup.cpp api/submitter.cpp
  core/fields.cpp core/option_table.cpp core/text.cpp
  driver/arguments.cpp driver/commands.cpp driver/device_info.cpp driver/programs.cpp driver/queue_hold.cpp
  driver/status.cpp driver/table.cpp
  engine/device.cpp engine/engine.cpp engine/job_state.cpp engine/kernel.cpp engine/range_check.cpp
  engine/runtime.cpp engine/sliced_launch.cpp engine/threads.cpp engine/timeline.cpp engine/wakeup.cpp
  platform/device_choice.cpp platform/profile.cpp platform/user_folders.cpp
  policy/pacer.cpp
  program/disk_cache.cpp program/program.cpp program/recipe.cpp program/self_test.cpp program/slicer.cpp
  program/toolchain.cpp program/twin_source.cpp
  slicing/cost_memory.cpp slicing/cost_model.cpp slicing/geometry.cpp slicing/layout.cpp slicing/local_size.cpp
  slicing/wave_survey.cpp)
target_include_directories(clslice_objects PUBLIC "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(clslice_objects PUBLIC OpenCL::OpenCL fmt::fmt Threads::Threads)
# The newest declarations, to know every entry point. Which of them are called is decided per device.
target_compile_definitions(clslice_objects PUBLIC CL_TARGET_OPENCL_VERSION=300 _FILE_OFFSET_BITS=64
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_2_APIS)
foreach(name prelude epilogue self_test)
  clslice_embed(clslice_objects "${PROJECT_SOURCE_DIR}/cl/${name}.cl" ${name})
endforeach()

add_library(clslice SHARED)
add_library(clslice::clslice ALIAS clslice)
target_link_libraries(clslice PRIVATE clslice_objects)
target_include_directories(clslice PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(clslice PUBLIC cxx_std_17)
target_link_options(clslice PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(clslice PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
