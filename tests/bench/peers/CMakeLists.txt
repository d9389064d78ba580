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
pkg_check_modules(CORE REQUIRED IMPORTED_TARGET yajl libpcre2-8 liburiparser zlib)
find_package(simdjson QUIET)

get_filename_component(root ../../.. ABSOLUTE)
set(AGENTWIRE_BUILD ${root}/build CACHE PATH "The build of agentwire that the traffic table times")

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
    add_peer(simdjson_traffic_peer simdjson::simdjson ${AGENTWIRE_BUILD}/lib/libagentwire.a
             PkgConfig::CORE)
    target_include_directories(simdjson_traffic_peer PRIVATE ${root}/lib/include)
    # Every figure is for one thread, so leave its thread support out of the inlined code.
    set_property(TARGET simdjson::simdjson PROPERTY INTERFACE_COMPILE_DEFINITIONS "")
endif()
