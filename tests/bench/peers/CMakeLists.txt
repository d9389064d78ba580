# The programs that agentwire is measured against. A project of its own, so that agentwire needs no
# C++ compiler and the peers get every advantage of this processor.
cmake_minimum_required(VERSION 3.21)
project(agentwire-peers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
find_package(simdjson QUIET)

function(add_peer name)
    add_executable(${name} ${name}.cc)
    target_compile_options(${name} PRIVATE -O3 -march=native -Wall -Wextra)
    target_compile_definitions(${name} PRIVATE NDEBUG)
    target_link_libraries(${name} PRIVATE PkgConfig::CRYPTO ${ARGN})
endfunction()

add_peer(rapidjson_peer)
add_peer(rapidjson_validate_peer)
add_peer(yajl_peer PkgConfig::YAJL)
if(simdjson_FOUND AND simdjson_VERSION VERSION_GREATER_EQUAL 4)
    add_peer(simdjson_peer simdjson::simdjson)
    add_peer(simdjson_lines_peer simdjson::simdjson)
    # Every figure is for one thread, so leave its thread support out of the inlined code.
    set_property(TARGET simdjson::simdjson PROPERTY INTERFACE_COMPILE_DEFINITIONS "")
endif()
