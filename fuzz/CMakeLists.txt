if(AGENTWIRE_SANITIZE MATCHES fuzzer)
  # Tracing every comparison costs more runs than it finds; the dictionaries hold the words.
  target_compile_options(agentwire-objects PRIVATE -fno-sanitize-coverage=trace-cmp)
  target_compile_options(test-support PRIVATE -fno-sanitize=fuzzer-no-link)
  add_compile_options(-fno-sanitize=fuzzer-no-link)
endif()

# A second library, with the portable kernels, for the targets to compare with.
get_target_property(library_sources agentwire-objects SOURCES)
add_library(portable-twin SHARED support/twin.c ${library_sources}
  ../tests/support/stream_trace.c ../tests/support/token_trace.c ../tests/support/test.c)
target_compile_definitions(portable-twin PRIVATE AW_PORTABLE SOURCE_DIR=""
  $<TARGET_PROPERTY:agentwire-objects,COMPILE_DEFINITIONS>)
target_include_directories(portable-twin PRIVATE ../tests
  $<TARGET_PROPERTY:agentwire-objects,INCLUDE_DIRECTORIES>)
# It is only a witness, and should cost little to build and to run.
target_compile_options(portable-twin PRIVATE -O1 -g0 -fno-sanitize=all)
set_target_properties(portable-twin PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_options(portable-twin PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/support/twin.map)
pkg_check_modules(TWIN_PACKAGES REQUIRED IMPORTED_TARGET check yajl libpcre2-8 liburiparser zlib)
target_link_libraries(portable-twin PRIVATE PkgConfig::TWIN_PACKAGES m)

add_library(fuzz-support STATIC support/binary.c support/fuzz.c support/promises.c support/twin.c)
target_include_directories(fuzz-support PUBLIC support)
target_link_libraries(fuzz-support PUBLIC test-support portable-twin)

# The example for users, which our own targets for streams use too.
add_library(custom-mutator OBJECT ../docs/examples/libfuzzer/custom_mutator.c)
target_link_libraries(custom-mutator PRIVATE agentwire-static)

# targets/framing.c becomes the test fuzz_framing, which replays seeds/framing/, and in a build with
# -DAGENTWIRE_SANITIZE=fuzzer-no-link,... also the libFuzzer program fuzzer_framing.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source} support/replay.c)
  target_compile_definitions(fuzz_${name} PRIVATE SEEDS="fuzz/seeds/${name}")
  target_link_libraries(fuzz_${name} PRIVATE fuzz-support)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name})
  if(AGENTWIRE_SANITIZE MATCHES fuzzer)
    add_executable(fuzzer_${name} ${source} support/engine.c)
    target_link_libraries(fuzzer_${name} PRIVATE fuzz-support)
    target_link_options(fuzzer_${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=_ck_assert_failed)
  endif()
endforeach()

if(AGENTWIRE_SANITIZE MATCHES fuzzer)
  target_link_libraries(fuzzer_dialects PRIVATE custom-mutator)
  target_link_libraries(fuzzer_convert PRIVATE custom-mutator)
endif()
