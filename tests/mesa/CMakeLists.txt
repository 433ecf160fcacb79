# For jobs.sh, which runs it on Mesa's drivers.
add_executable(mesa_jobs EXCLUDE_FROM_ALL jobs.cpp)
target_link_libraries(mesa_jobs PRIVATE clslice_objects)
target_link_options(mesa_jobs PRIVATE "LINKER:--export-dynamic-symbol=ioctl")
add_dependencies(mesa_jobs clslice)
