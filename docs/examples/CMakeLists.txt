# Each program here is a target of its own name. Those that need more than the core add it below.
file(GLOB examples CONFIGURE_DEPENDS *.c)
if(NOT AGENTWIRE_HTTP)
  list(FILTER examples EXCLUDE REGEX "/(agent|ask_triage)\\.c$")
endif()
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE agentwire-static)
endforeach()

if(AGENTWIRE_HTTP)
  target_link_libraries(agent PRIVATE agentwire-http-static)
  target_link_libraries(ask_triage PRIVATE agentwire-http-static)
endif()

pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
target_link_libraries(test_with_replay PRIVATE PkgConfig::CHECK)
add_test(NAME example_test_with_replay
         COMMAND test_with_replay ${PROJECT_SOURCE_DIR}/tests/data/recordings/version-1.jsonl)
target_link_libraries(test_with_tapes PRIVATE PkgConfig::CHECK)
add_test(NAME example_test_with_tapes COMMAND test_with_tapes ${CMAKE_CURRENT_SOURCE_DIR}/tapes)
