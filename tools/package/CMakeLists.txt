# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/agentwire)
set(pc_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A .pc file finds its prefix from where it lies, so --prefix and CPack may put it anywhere.
function(install_library name description requires private_flags)
  set(base ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY ${base} OUTPUT_VARIABLE lib)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_INCLUDEDIR BASE_DIRECTORY ${base} OUTPUT_VARIABLE include)
  file(RELATIVE_PATH to_prefix ${lib}/pkgconfig ${base})
  file(RELATIVE_PATH to_lib ${base} ${lib})
  file(RELATIVE_PATH to_include ${base} ${include})
  string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
  list(JOIN private_flags " " private_flags)
  configure_file(library.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${pc_folder})
  install(TARGETS ${name}-static ${name}-shared EXPORT agentwire)
endfunction()

function(install_generated kind file folder)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/agentwire.${kind})
  add_custom_command(OUTPUT ${made} COMMAND agentwire --generate ${kind} > ${made} DEPENDS agentwire)
  add_custom_target(agentwire-${kind} ALL DEPENDS ${made})
  install(FILES ${made} DESTINATION ${folder} RENAME ${file})
endfunction()

install_library(agentwire "${PROJECT_DESCRIPTION}" "" "${CORE_PACKAGES_LDFLAGS};-lm")
if(AGENTWIRE_HTTP)
  install_library(agentwire-http "Reads agent streams over HTTP, with libcurl"
                  "agentwire = ${PROJECT_VERSION}" "${CURL_LDFLAGS}")
else()
  set(without_http REGEX "/(http|ask|task)\\.h$" EXCLUDE)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/include/ TYPE INCLUDE ${without_http})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/agentwire)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/agentwire
        PATTERN CMakeLists.txt EXCLUDE)

if(TARGET agentwire)
  set_target_properties(agentwire PROPERTIES EXPORT_NAME command)
  install(TARGETS agentwire EXPORT agentwire)
  if(TARGET agentwire-net)
    install(TARGETS agentwire-net)
  endif()
  # The command writes these itself, so it has to run here.
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    install_generated(man agentwire.1 ${CMAKE_INSTALL_MANDIR}/man1)
    install_generated(bash agentwire ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    install_generated(zsh _agentwire ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  endif()
endif()

install(EXPORT agentwire NAMESPACE agentwire:: FILE agentwire-targets.cmake
        DESTINATION ${cmake_folder})
write_basic_package_version_file(agentwire-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES agentwire-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/agentwire-config-version.cmake
        DESTINATION ${cmake_folder})

if(NOT top_level)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The agentwire maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A C library and a command that read AG-UI, OpenAI, Anthropic, Gemini and
other streams, check each call against its JSON Schema, and record and replay.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian-layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# yajl_bridge.h includes yajl's header, and the suggestions are for static linking.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libyajl-dev)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libpcre2-dev, liburiparser-dev, zlib1g-dev, libcurl4-openssl-dev")

string(REGEX REPLACE "[][+.*?()^$|\\]" "\\\\\\0" root "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME agentwire-${PROJECT_VERSION})
set(CPACK_SOURCE_IGNORE_FILES
    "^${root}/(build[^/]*|\\.git|\\.[a-z_]*cache)(/|$)"
    "^${root}/.*/(node_modules|__pycache__|_CPack_Packages)(/|$)")
include(CPack)
