# The build that tools/archive makes. CLSLICE_PORTABLE_STUBS is the folder from packaging/portable/stubs.sh.

# Unlike libstdc++, libgcc stays shared. Debian's glibc depends on it anyway, and an exception can pass from the library
# to its caller only if both use the same unwinder.
add_link_options("-B${CLSLICE_PORTABLE_STUBS}" -static-libstdc++ LINKER:--exclude-libs,ALL
  LINKER:--gc-sections,--as-needed,-z,defs
  LINKER:--wrap=__libc_start_main,--wrap=pthread_cond_clockwait,--wrap=__cxa_thread_atexit)
# GCC refers to this one weakly, which would leave it to the host's runtime.
add_link_options(LINKER:--undefined=__cxa_pure_virtual)
# No message of a failed assertion should name the builder's folders.
add_compile_options("-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")

# clslice_link_clang_statically(TARGET). Debian's Clang needs Debian's glibc, so the program takes that in as well.
# It then has no loader, and no setting or library of the system can disturb it.
function(clslice_link_clang_statically target)
  set(parts Frontend Driver Parse Serialization Sema Analysis ASTMatchers AST Edit Lex Basic)
  list(TRANSFORM parts REPLACE ".+" "${CLSLICE_CLANG_ROOT}/lib/libclang\\0.a")
  file(GLOB llvm_parts "${CLSLICE_CLANG_ROOT}/lib/libLLVM*.a")
  find_library(zlib libz.a REQUIRED NO_CACHE)
  find_library(terminfo libtinfo.a REQUIRED NO_CACHE)
  target_link_libraries(${target} PRIVATE -Wl,--start-group ${parts} ${llvm_parts} -Wl,--end-group "${zlib}" "${terminfo}")
  set_target_properties(${target} PROPERTIES LINK_OPTIONS "-static;LINKER:--gc-sections")
  # In a program this large, GNU ld 2.40 loses the Thumb bit of glibc's indirect functions, and it crashes at its start.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "arm")
    target_link_options(${target} PRIVATE -fuse-ld=gold)
  endif()
endfunction()
