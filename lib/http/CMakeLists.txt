pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.80)

file(GLOB http_sources CONFIGURE_DEPENDS *.c)
add_library(agentwire-http-objects OBJECT ${http_sources})
set_target_properties(agentwire-http-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(agentwire-http-objects PRIVATE .. ../include)
target_compile_definitions(agentwire-http-objects PRIVATE AW_VERSION="${PROJECT_VERSION}")
target_link_libraries(agentwire-http-objects PRIVATE PkgConfig::CURL)

add_library(agentwire-http-static STATIC $<TARGET_OBJECTS:agentwire-http-objects>)
target_link_libraries(agentwire-http-static PUBLIC agentwire-static PRIVATE PkgConfig::CURL)

# The shared core hides its buffers and heap, so those few objects come from the static one.
add_library(agentwire-http-shared SHARED $<TARGET_OBJECTS:agentwire-http-objects>)
target_link_libraries(agentwire-http-shared
  PUBLIC agentwire-shared PRIVATE agentwire-static PkgConfig::CURL)
target_link_options(agentwire-http-shared PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
set_target_properties(agentwire-http-shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH $ORIGIN)

set_target_properties(agentwire-http-static agentwire-http-shared PROPERTIES
  OUTPUT_NAME agentwire-http)
install(TARGETS agentwire-http-static agentwire-http-shared)
