pkg_check_modules(CORE_PACKAGES REQUIRED IMPORTED_TARGET yajl libpcre2-8 liburiparser zlib)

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

add_library(agentwire-objects OBJECT ${core_sources})
set_target_properties(agentwire-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(agentwire-objects PRIVATE . include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(agentwire-objects PRIVATE AW_VERSION="${PROJECT_VERSION}")
target_compile_options(agentwire-objects PRIVATE -fno-semantic-interposition)
# Otherwise the hot loops gain or lose a few percent whenever unrelated code moves them.
target_compile_options(agentwire-objects PRIVATE -falign-functions=64)
target_link_libraries(agentwire-objects PRIVATE PkgConfig::CORE_PACKAGES)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_C_FLAGS MATCHES "AW_PORTABLE")
  target_compile_definitions(agentwire-objects PRIVATE AW_DISPATCH_AVX2)
  set(avx2_sources fastpath/sweep_avx2.c json/tokenizer_avx2.c)
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2")
  # GCC clears a struct with "rep stos", whose start-up costs 6% on streams of small records.
  # clang-tidy does not know these flags.
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT AGENTWIRE_FOR_TIDY)
    target_compile_options(agentwire-objects PRIVATE -mstringop-strategy=libcall)
    # With AVX2 it would also rebuild each constant vector at every use, rather than load it.
    set_property(SOURCE ${avx2_sources} json/string_skim.c APPEND PROPERTY COMPILE_OPTIONS
                 -mtune-ctrl=^inter_unit_moves_to_vec)
  endif()
endif()

# Makes NAME-static and NAME-shared from NAME-objects. PACKAGES is a pkg_check_modules prefix.
function(agentwire_add_libraries name packages static_alias shared_alias)
  foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(${name}-${kind} ${type} $<TARGET_OBJECTS:${name}-objects>)
    add_library(agentwire::${${kind}_alias} ALIAS ${name}-${kind})
    set_target_properties(${name}-${kind} PROPERTIES
      OUTPUT_NAME ${name} EXPORT_NAME ${${kind}_alias})
    target_include_directories(${name}-${kind} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${name}-${kind} PRIVATE ${${packages}_LINK_LIBRARIES} m)
  endforeach()
  set_target_properties(${name}-shared PROPERTIES SOVERSION 1)
endfunction()

agentwire_add_libraries(agentwire CORE_PACKAGES static agentwire)

if(AGENTWIRE_HTTP)
  add_subdirectory(http)
endif()
