add_library(clslice_sim STATIC)
clslice_add_folders(clslice_sim .)
target_include_directories(clslice_sim PUBLIC "${PROJECT_SOURCE_DIR}")
# The archive takes in the library's objects, so whatever links it has the engine too.
target_link_libraries(clslice_sim PUBLIC clslice_objects)
