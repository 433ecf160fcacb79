# Scripts compile these for the archive and its test. This target only shows them to clang-tidy.
add_library(archive_sources OBJECT EXCLUDE_FROM_ALL importer.cpp linked.cpp newer_calls_test.cpp old_kernel.cpp plain.cpp
  "${PROJECT_SOURCE_DIR}/bench/without_clblast/host_reference.cpp"
  "${PROJECT_SOURCE_DIR}/packaging/portable/newer_calls.cpp" "${PROJECT_SOURCE_DIR}/packaging/portable/start.cpp")
target_include_directories(archive_sources PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(archive_sources PRIVATE clslice::clslice clslice_clhpp)
set_target_properties(archive_sources PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(archive_sources PRIVATE CL_TARGET_OPENCL_VERSION=120)
