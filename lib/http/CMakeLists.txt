pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.80)

file(GLOB http_sources CONFIGURE_DEPENDS *.c)
add_library(agentwire-http-objects OBJECT ${http_sources})
set_target_properties(agentwire-http-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(agentwire-http-objects PRIVATE .. ../include)
target_compile_definitions(agentwire-http-objects PRIVATE AW_VERSION="${PROJECT_VERSION}")
target_link_libraries(agentwire-http-objects PRIVATE PkgConfig::CURL)

agentwire_add_libraries(agentwire-http CURL http-static http)
target_link_libraries(agentwire-http-static PUBLIC agentwire-static)

# The shared core hides its buffers and heap, so those few objects come from the static one.
target_link_libraries(agentwire-http-shared PUBLIC agentwire-shared PRIVATE agentwire-static)
target_link_options(agentwire-http-shared PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(agentwire-http-shared PROPERTIES INSTALL_RPATH $ORIGIN)
if(NOT AGENTWIRE_SANITIZE) # Clang leaves a sanitizer's symbols to the program.
  target_link_options(agentwire-http-shared PRIVATE LINKER:--no-undefined)
endif()
