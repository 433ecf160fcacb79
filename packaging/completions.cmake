# Debian's zsh searches another folder under /usr than other builds of zsh do.
set(zsh_folder site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
  set(zsh_folder vendor-completions)
endif()
install(FILES completions/clslice.bash DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions"
  RENAME clslice)
install(FILES completions/clslice.zsh DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/zsh/${zsh_folder}" RENAME _clslice)
