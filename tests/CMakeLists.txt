pkg_check_modules(TEST_PACKAGES REQUIRED IMPORTED_TARGET check yajl)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support_sources})
target_include_directories(test-support PUBLIC . ../lib)
target_compile_definitions(test-support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test-support PUBLIC agentwire-static PkgConfig::TEST_PACKAGES)

add_test(NAME bench_workloads COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/bench/test_workloads.py)

# tests/json/test_number.c becomes the target and the test json_number.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
list(FILTER suites EXCLUDE REGEX "node_modules")
if(NOT AGENTWIRE_HTTP)
  list(FILTER suites EXCLUDE REGEX "^http/")
endif()
foreach(source ${suites})
  string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE test-support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# tests/cli/test_calls.py becomes the test cli_calls.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "cli_\\1" name ${script})
  add_test(NAME ${name} COMMAND python3 -B ${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT AGENTWIRE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# This builds a copy of the source with more files, and with no sanitizer. They are a target here so
# that lint knows their flags.
if(NOT AGENTWIRE_SANITIZE)
  add_test(NAME toy COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/toy/test_toy.py
           -G ${CMAKE_GENERATOR} -DAGENTWIRE_HTTP=$<IF:$<BOOL:${AGENTWIRE_HTTP}>,ON,OFF>)
endif()
add_library(toy-sources OBJECT EXCLUDE_FROM_ALL toy/lib/frame/toy.c toy/lib/dialect/toy/decode.c)
target_compile_definitions(toy-sources PRIVATE aw_toy_index=AW_FRAMING_COUNT)
target_link_libraries(toy-sources PRIVATE test-support)

# tests/interop/replay.test.mjs becomes the test interop_replay.
file(GLOB interop_scripts CONFIGURE_DEPENDS interop/*.test.mjs)
foreach(script ${interop_scripts})
  string(REGEX REPLACE ".*/(.*)\\.test\\.mjs$" "interop_\\1" name ${script})
  add_test(NAME ${name} COMMAND node ${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT AGENTWIRE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

if(AGENTWIRE_HTTP)
  find_package(Threads REQUIRED)
  foreach(name http_client http_answers)
    target_sources(${name} PRIVATE http/scripted_server.c)
    target_link_libraries(${name} PRIVATE agentwire-http-static PkgConfig::CURL Threads::Threads)
  endforeach()
else()
  set_tests_properties(
    cli_agent cli_agent_ollama cli_ask cli_ask_introspection cli_fuzz_http cli_network cli_proxy
    cli_proxy_ollama cli_task cli_task_mcp cli_task_ollama interop_ask interop_binary interop_fuzz
    interop_proxy interop_replay interop_task PROPERTIES DISABLED ON)
endif()

# tests/install builds this against an installed copy. It is a target so that lint knows its flags.
add_library(install-consumer OBJECT EXCLUDE_FROM_ALL install/count_calls.c)
target_link_libraries(install-consumer PRIVATE agentwire-static)

pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
add_executable(agentwire-bench bench/agentwire_bench.c)
target_link_libraries(agentwire-bench PRIVATE agentwire-static PkgConfig::CRYPTO)

add_executable(agentwire-validate-bench bench/validate_bench.c)
target_link_libraries(agentwire-validate-bench PRIVATE agentwire-static)

add_executable(agentwire-job-bench bench/job_bench.c)
target_link_libraries(agentwire-job-bench PRIVATE agentwire-static)

add_executable(fuzz-consumer cli/consumer.c)
set_target_properties(fuzz-consumer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fuzz-consumer PRIVATE agentwire-static)

add_executable(agentwire-http-load bench/http_load.c)
