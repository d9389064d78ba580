cmake_minimum_required(VERSION 3.20)
project(agentwire VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Turns the event streams of AI agents into complete, validated tool calls")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(AGENTWIRE_TESTS "Build the tests, examples and benchmark drivers" OFF)
option(AGENTWIRE_WERROR "Treat compiler warnings as errors" OFF)
set(AGENTWIRE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(top_level)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE)
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
             -Wmissing-prototypes -Wformat=2 $<$<BOOL:${AGENTWIRE_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")
if(AGENTWIRE_SANITIZE)
  add_compile_options(-fsanitize=${AGENTWIRE_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${AGENTWIRE_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

add_subdirectory(lib)
add_subdirectory(tools)
if(AGENTWIRE_TESTS)
  enable_testing()
  add_subdirectory(docs/examples)
  add_subdirectory(tests)
endif()
