# Debian compresses man pages, and its zsh looks for a package's completions in a folder of its own.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
  if(EXISTS ${share}/zsh)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/agentwire.1 COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
