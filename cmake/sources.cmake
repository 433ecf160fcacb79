# Adds every .cpp file of the given folders, which are relative to the current one, to a target.
function(clslice_add_folders target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()

# For programs that are not installed, and whose timed work is in libraries. Optimising CLI11 doubles their compile time.
function(clslice_compile_quickly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -Og)
  endforeach()
endfunction()
