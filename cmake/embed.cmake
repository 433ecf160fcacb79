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
