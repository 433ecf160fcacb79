# clslice_embed(TARGET FILE NAME): TARGET can include "embedded/NAME.hpp", which defines clslice::embedded::NAME as
# the text of FILE. The file stays plain source, and editing it configures again.
function(clslice_embed target file name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" text)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp" @ONLY CONTENT [[
#pragma once
namespace clslice::embedded {
inline constexpr const char* @name@ = R"embedded(@text@)embedded";
}
]])
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
endfunction()

# clslice_embed_all(TARGET PATTERN NAME): likewise, but NAME is an array with the name and text of each file that matches.
function(clslice_embed_all target pattern name)
  file(GLOB files CONFIGURE_DEPENDS "${pattern}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    file(READ "${file}" text)
    string(APPEND entries "{\"${stem}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp" @ONLY CONTENT [[
#pragma once
namespace clslice::embedded {
inline constexpr struct @name@_entry { const char* name; const char* text; } @name@[] = {
@entries@};
}
]])
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
endfunction()
