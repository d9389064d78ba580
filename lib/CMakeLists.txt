pkg_check_modules(CORE_PACKAGES REQUIRED IMPORTED_TARGET yajl libpcre2-8 liburiparser)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.c)
list(FILTER core_sources EXCLUDE REGEX "/lib/http/[^/]*$")

# Each file of schemas/ becomes one line of schemas.def.
file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/*.schema.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})
foreach(schema ${schemas})
  get_filename_component(name ${schema} NAME_WE)
  file(READ ${schema} text)
  string(REGEX REPLACE "\n *" "" text "${text}")
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" ",0x\\1" bytes ${bytes})
  string(APPEND embedded_schemas "SCHEMA(\"${name}\"${bytes})\n")
endforeach()
file(CONFIGURE OUTPUT schemas.def CONTENT "${embedded_schemas}")
install(FILES ${schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/agentwire/schemas)

add_library(agentwire-objects OBJECT ${core_sources})
set_target_properties(agentwire-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(agentwire-objects PRIVATE . include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(agentwire-objects PRIVATE AW_VERSION="${PROJECT_VERSION}")
target_compile_options(agentwire-objects PRIVATE -fno-semantic-interposition)
target_link_libraries(agentwire-objects PRIVATE PkgConfig::CORE_PACKAGES)

add_library(agentwire-static STATIC $<TARGET_OBJECTS:agentwire-objects>)
add_library(agentwire-shared SHARED $<TARGET_OBJECTS:agentwire-objects>)
set_target_properties(agentwire-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library agentwire-static agentwire-shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME agentwire)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE PkgConfig::CORE_PACKAGES m)
endforeach()

install(TARGETS agentwire-static agentwire-shared)
install(DIRECTORY include/ TYPE INCLUDE)

if(AGENTWIRE_HTTP)
  add_subdirectory(http)
endif()
